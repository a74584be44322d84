"""Letting all that waited go on, once a change of the configuration or a new day has taken its cause away."""

from collections.abc import Collection
from contextlib import suppress
from functools import partial

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from executor.workspace import allowed_hosts
from policy import versions
from superagent.config import store
from superagent.config.schema import Execution
from superagent.config.store import Document
from superagent.core import operator_actions
from superagent.core.effects.models import Effect
from superagent.core.evals.batch import Batch
from superagent.core.evals.models import Decision, Reason
from superagent.core.ports import model_outage
from superagent.core.ports.failures import OutsideError
from superagent.core.ports.source_kind import source_kind
from superagent.core.threads.models import Candidate
from superagent.core.tickets import locking, spend_caps
from superagent.core.tickets.inbox import candidate_gate
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.stage import Stage
from superagent.ops.health import daily_cap
from superagent.work.lease import Lease
from superagent.work.models import Priority, Work
from superagent.work.wake import wake


def follow_change(before: Document, keys: Collection[str]) -> None:
    """Call this in the transaction that changed these keys. It acts afterwards, so as to take its locks in order."""
    if any(key.startswith("models") for key in keys):
        transaction.on_commit(model_outage.wake_waiting)
    if keys:
        transaction.on_commit(partial(allowed_hosts.go_on_where_allowed, before))
        transaction.on_commit(partial(_unblock_tickets, before, keys))
        transaction.on_commit(partial(_try_again, caps=any(key.startswith("execution") for key in keys)))
        transaction.on_commit(_send_again)


def evaluate_capped_requests(lease: Lease) -> float | None:
    """Send the requests that the day's cap refused to an Eval again, once the day or the cap is another."""
    is_any_left = False
    for refusal in daily_cap.refusals().order_by("id"):
        if refusal.created_at >= daily_cap.day_began_at() and spend_caps.names_todays_cap(refusal.explanation):
            is_any_left = True
            continue
        _evaluate_again(refusal, lease)
    return daily_cap.time_left().total_seconds() if is_any_left else None


def _evaluate_again(refusal: Decision, lease: Lease) -> None:
    """A request whose Thread has been closed since is dropped, as its Ticket would have been."""
    closed_at = None
    with suppress(OutsideError):  # the Eval reads the Thread too, and deals with whatever is wrong
        closed_at = refusal.thread.channel().describe().closed_at
    with lease.atomic():
        thread, version = locking.lock_thread(refusal.thread_id), versions.current()
        refused = thread.candidates.filter(state=Candidate.State.UNAVAILABLE, trigger__in=refusal.triggers.all())
        for candidate in candidate_gate.in_order(refused):
            if closed_at and closed_at >= candidate.trigger.happened_at:
                Batch(thread, [candidate], version).ignore(Reason.THREAD_CLOSED)
            elif not thread.has_stopped(candidate.trigger):
                candidate_gate.rate(candidate, thread, version.policy)
                candidate_gate.send_to_eval(candidate)


def _unblock_tickets(before: Document, keys: Collection[str]) -> None:
    """Retry what the host gave up before its first step, as for a failed `prepare`, and what a raised cap has room for.

    If the cause is still there, the Ticket is blocked again, and nothing is said twice.
    """
    tables = [key.split(".") for key in keys]
    is_for_all = any(table[0] not in {"sources", "policy", "prompts", "sign_in"} for table in tables)
    sources = [table[1] for table in tables if table[0] == "sources" and table[1:]]
    stuck = Ticket.objects.filter(stage__in=[Stage.BLOCKED, Stage.FAILED])
    concerned = stuck if is_for_all else stuck.filter(mandate__workplace__in=sources)
    for ticket in concerned.filter(at_cap=False, steps=0, report__by_host=True):
        operator_actions.retry_after_change(ticket.id)
    old, new = Execution.model_validate(before.get("execution", {})), store.current().execution
    for ticket in stuck.filter(at_cap=True):
        if getattr(new, cap := spend_caps.nearest_cap(ticket, old)) > getattr(old, cap):
            operator_actions.retry_after_change(ticket.id, if_at_cap=True)


def _try_again(*, caps: bool) -> None:
    """Almost any key may be what work was put off for, such as a token. What is still in its way puts it off again."""
    for work in Work.objects.filter(kind__in=["turn", "eval", "verify", "setup"], failures__gt=0).order_by("id"):
        is_capped = spend_caps.is_daily_cap(work.error)
        if model_outage.is_waiting(work) or (is_capped and not caps):
            continue
        with transaction.atomic():
            wake(work.kind, work.key, Priority(work.priority))
            if is_capped:  # it may now wait long for a slot
                Work.objects.filter(id=work.id).update(failures=0, error="")
    if caps and daily_cap.refusals().exists():
        wake("uncap", "requests")


def _send_again() -> None:
    """Hurry only what a Source's trouble turned away. After an unknown outcome, the wait prevents a repeat."""
    if not (delayed := list(Effect.objects.filter(state=Effect.State.PENDING, not_before__gt=timezone.now()))):
        return
    troubles = [each.what for name in settings.SOURCE_KINDS for each in source_kind(name).troubles()]
    for effect in delayed:
        if any(map(effect.error.includes, troubles)):
            unchanged = Effect.objects.filter(id=effect.id, attempts=effect.attempts, not_before=effect.not_before)
            if unchanged.update(not_before=timezone.now()):
                wake("send", effect.lane)
