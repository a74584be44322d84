"""An operator starts work that was assessed and left. The request is a Trigger on the assessed Thread itself."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from policy import versions
from policy.gate import Addressing
from superagent.core.declined import Declined
from superagent.core.evals.models import Decision, Evidence
from superagent.core.ports.events import Actor, Event, Message
from superagent.core.quality import reviews, thread_state
from superagent.core.quality.models import Review, ReviewEntry
from superagent.core.threads.models import Candidate, Thread, Trigger
from superagent.core.threads.thread_store import store_trigger
from superagent.core.tickets import locking
from superagent.core.tickets.inbox import candidate_gate

# It has no word of the operator's, so nothing private can reach the Thread.
REQUEST = "(Asks the agent to take on what this thread is about. `about` has its words as the operator read them.)"
CLOCKS_DIFFER = timedelta(minutes=1)


def started(decision: Decision) -> Trigger | None:
    """Returns the request that was made from any assessment of the Decision's message."""
    alike = Review.objects.filter(decision__in=reviews.assessments_like(decision).values("pk"))
    return Trigger.objects.filter(id__in=alike.values("started")).order_by("id").first()


def obstacle(decision: Decision) -> str:
    """Returns why the Decision's work cannot be started, or an empty string if it can."""
    thread = decision.thread
    if decision.kind != Decision.Kind.IGNORE or not hasattr(decision, "evidence"):
        return _("Only work that was assessed and not started can be started now.")
    if not thread.is_switched_on():
        return _("Its Source is switched off, so no work can start.")
    if thread.subscriptions.filter(own=True, ticket__outcome="").exists():
        return _("A Ticket is working on this already.")
    if (state := thread_state.last_read(thread)) and state.is_over:
        return _("Its conversation is closed or gone, so no work can start.")
    return ""


@transaction.atomic
def start(decision: Decision, *, by: str, seen: int | None = None) -> tuple[Trigger, ReviewEntry | None]:
    """Request the work, once, and review it as worth taking. Returns the request, and the verdict that is overruled."""
    decision.thread = thread = locking.lock_thread(decision.thread_id)
    if request := started(decision):
        return request, None
    if why := obstacle(decision):
        raise Declined(why)
    evidence = Evidence.objects.get(decision=decision)
    verdict = Review.Verdict.RIGHT if evidence.positive else Review.Verdict.WRONG
    overruled = reviews.review(decision, verdict, by=by, rule=_named_rule(evidence), seen=seen, starts=True)
    request = store_trigger(thread.source, thread.id, _event(evidence, thread, by))
    assert request, "its key is new"
    Review.objects.filter(decision=decision).update(started=request)
    # Not through intake, which would resume an ended Ticket before anyone has looked whether the Thread is closed.
    candidate = Candidate.objects.create(trigger=request, thread=thread)
    candidate_gate.rate(candidate, thread, versions.current().policy)
    candidate_gate.send_to_eval(candidate)
    return request, overruled


def _named_rule(evidence: Evidence) -> str:
    rules = evidence.decision.policy_version.policy.rules
    return next((each.id for each in rules if each.id == evidence.missed_rule), "")


def _event(evidence: Evidence, thread: Thread, by: str) -> Event:
    """The words that the operator saw are attached, because their author may have changed them since."""
    snapshot, assessed = evidence.shown.snapshot, evidence.decision.triggers.order_by("id").last()
    words = "\n\n".join([snapshot.title, *(f"{said.author}: {said.text}" for said in snapshot.requests)])
    at, sequence = _place_in(thread)
    message = Message(actor=Actor(id="", name=by, is_operator=True), text=REQUEST, url="", at=at, about=words)
    scope, handle = (assessed.scope, assessed.handle) if assessed else ("", "")
    key = f"{thread.key}:started:{evidence.pk}"
    return Event(key, thread.facts, message, scope, Addressing.MENTION, handle, sequence=sequence)


def _place_in(thread: Thread) -> tuple[datetime, int]:
    """Returns a time and a sequence after all that the Thread holds, and before any stop that is still to come.

    A stop covers only what is earlier by the Source's clock, which may be behind ours.
    """
    latest = thread.triggers.order_by("happened_at", "sequence").values_list("happened_at", "sequence").last()
    times = filter(None, [timezone.now() - CLOCKS_DIFFER, thread.stopped_at])
    return max([*((at, 0) for at in times), *filter(None, [latest])])
