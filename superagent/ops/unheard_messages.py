"""Removing old messages that no model ever saw: the refused ones, and those still withheld when their Tickets ended."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet

from policy.gate import Admission, Basis, Standing
from superagent.core.effects.models import Effect
from superagent.core.evals.models import Decision, Reason
from superagent.core.threads.models import Candidate, Correlation, Thread, Trigger
from superagent.core.threads.thread_store import lock_threads
from superagent.core.tickets.models import Input, Subscription, Ticket
from superagent.work.lease import Lease

AT_ONCE = 100


def remove_before(long_ago: datetime, lease: Lease) -> None:
    """Delete them with their Decisions, and each Thread that then has nothing left."""
    last = 0
    while some := dict(_unheard(long_ago).filter(pk__gt=last).order_by("pk").values_list("pk", "thread")[:AT_ONCE]):
        with lease.atomic():
            lock_threads(some.values())
            _remove_triggers(list(_unheard(long_ago).filter(pk__in=some).values_list("pk", flat=True)))
            _remove_if_empty(some.values())
        last = max(some)


def _unheard(long_ago: datetime) -> QuerySet[Candidate]:
    past_a_bound = Q(basis=Basis.FOLLOW_UP, standing=Standing.UNLISTED, cleared=False)
    refused = Q(state=Candidate.State.DECIDED) & (Q(admission=Admission.REFUSED) | past_a_bound)
    # A message's latest edit, or a doubt about it, is what keeps its changed text from every later model.
    edits = Trigger.objects.filter(thread=OuterRef("thread"), url=OuterRef("trigger__url"), is_edit=True)
    hides_nothing = Q(trigger__is_edit=False) | Exists(edits.filter(happened_at__gt=OuterRef("trigger__happened_at")))
    withheld = Q(state=Candidate.State.WITHHELD, trigger__unconfirmed=False) & hides_nothing
    open_tickets = Subscription.objects.filter(thread=OuterRef("thread"), ticket__outcome="")
    given = Input.objects.filter(trigger=OuterRef("pk")).exclude(state=Input.State.WITHHELD)
    by_code = Q(reasons__0=Reason.GATE_REFUSED.value) | Q(reasons__0=Reason.TOO_MANY.value)
    judged = Decision.objects.filter(triggers=OuterRef("pk")).exclude(by_code)
    answered = Effect.objects.filter(trigger=OuterRef("pk"))
    old = Candidate.objects.filter(refused | withheld, trigger__received_at__lt=long_ago)
    return old.exclude(Exists(open_tickets) | Exists(given) | Exists(judged) | Exists(answered))


def _remove_triggers(ids: Collection[int]) -> None:
    Input.objects.filter(trigger__in=ids).delete()
    Decision.objects.filter(triggers__in=ids).delete()
    Candidate.objects.filter(pk__in=ids).delete()
    Trigger.objects.filter(id__in=ids).delete()


def _remove_if_empty(thread_ids: Collection[int]) -> None:
    empty = Thread.objects.filter(id__in=list(thread_ids))
    for model in (Trigger, Decision, Subscription, Ticket, Effect, Correlation):
        empty = empty.exclude(Exists(model.objects.filter(thread=OuterRef("id"))))
    empty.delete()
