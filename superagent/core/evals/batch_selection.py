"""Forming the next batch. The gate goes first, so no model is ever asked about a message that it refused."""

from policy import versions
from policy.assessment import Shortfall
from policy.gate import Admission, Standing
from policy.models import PolicyVersion
from policy.schema import Policy
from superagent.core.causes import WorkCause
from superagent.core.evals.batch import Batch, ModelTask
from superagent.core.evals.models import Decision, Reason
from superagent.core.threads.models import Candidate, Thread
from superagent.core.tickets import locking
from superagent.core.tickets.inbox import candidate_gate, inputs
from superagent.core.tickets.inbox.rounds import MOST_ROUNDS
from superagent.core.tickets.models import Mandate
from superagent.work.lease import Lease

LARGEST_BATCH = 20


def next_batch(lease: Lease) -> Batch | None:
    """Returns the next batch: stop checks first, then explicit, then inferred messages. Decides what needs no model."""
    with lease.atomic():
        thread, version = locking.lock_thread(int(lease.key)), versions.current()
        if stop_check := _next_stop_check(thread, version):
            return stop_check
        waiting = candidate_gate.in_order(thread.candidates.filter(state=Candidate.State.WAITING))
        admitted = [each for each in waiting if not _decide_without_a_model(each, thread, version)]
        explicit = [each for each in admitted if each.is_explicit]
        inferred = [each for each in admitted if not each.is_explicit]
        if explicit:
            set_aside = frozenset(each.pk for each in inferred)
            return Batch(thread, _first_batch(explicit), version, ModelTask.ROUTING, set_aside)
        return Batch(thread, _first_batch(inferred), version, ModelTask.ASSESSMENT) if inferred else None


def _first_batch(candidates: list[Candidate]) -> list[Candidate]:
    """Returns the candidates that fit in a batch, and the rest of their groups: a group is never split."""
    requests = {each.trigger.request_key for each in candidates[:LARGEST_BATCH]}
    return [each for each in candidates if each.trigger.request_key in requests]


def _next_stop_check(thread: Thread, version: PolicyVersion) -> Batch | None:
    unchecked = candidate_gate.in_order(thread.candidates.filter(state=Candidate.State.OWNED, may_stop=True))
    for candidate in unchecked:
        candidate_gate.rate(candidate, thread, version.policy)
        if candidate.is_explicit:
            parts = [each for each in unchecked if each.trigger.request_key == candidate.trigger.request_key]
            return Batch(thread, parts, version, ModelTask.STOP_CHECK)
        candidate.move_to(Candidate.State.OWNED)
    return None


def _decide_without_a_model(candidate: Candidate, thread: Thread, version: PolicyVersion) -> bool:
    """Put the message through the gate, and decide it if code alone can. Returns whether it was decided."""
    candidate_gate.rate(candidate, thread, version.policy)
    alone = Batch(thread, [candidate], version)
    after_accept = thread.taken_at and candidate.trigger.received_at >= thread.taken_at
    if after_accept and inputs.is_withheld(candidate, thread, version.policy):
        alone.move_to(Candidate.State.WITHHELD)
    elif reasons := _reasons_to_ignore(candidate, thread, version.policy):
        alone.ignore(*reasons)
    elif candidate.is_stale:
        alone.move_to(Candidate.State.UNAVAILABLE)
        alone.record(Decision.Kind.UNAVAILABLE, Reason.TOO_OLD, explanation=WorkCause.TOO_OLD())
    elif candidate.is_in_doubt:
        alone.move_to(Candidate.State.UNAVAILABLE)
        alone.record(Decision.Kind.UNAVAILABLE, Reason.UNCONFIRMED, explanation=WorkCause.UNCONFIRMED())
    else:
        return False
    return True


def _reasons_to_ignore(candidate: Candidate, thread: Thread, policy: Policy) -> list[str]:
    if not thread.is_switched_on():
        return [Reason.SOURCE_DISABLED]
    if candidate.admission == Admission.REFUSED:
        return [Reason.GATE_REFUSED, candidate.basis]
    if thread.has_stopped(candidate.trigger):
        return [Reason.STOPPED]
    if candidate.is_explicit:
        return []
    if candidate.is_stale:
        return [Reason.TOO_OLD]
    if candidate.is_in_doubt:
        return [Reason.UNCONFIRMED]
    if _was_asked_for(candidate):
        return [Reason.DUPLICATE]
    if Standing(candidate.standing).is_bot and _has_had_its_rounds(candidate):
        return [Reason.BOT_ROUNDS]
    return [] if policy.enabled_rules else [Shortfall.NO_RULE_MATCHED]


def _was_asked_for(candidate: Candidate) -> bool:
    """Returns whether a label on this very message, or a mention added to it, has started a Ticket already."""
    trigger = candidate.trigger
    same_message = Mandate.objects.filter(trigger__thread=candidate.thread_id, trigger__handle=trigger.handle)
    return bool(trigger.handle) and not trigger.is_addressed and same_message.exists()


def _has_had_its_rounds(candidate: Candidate) -> bool:
    """Returns whether this bot has started enough Tickets here. Two agents could otherwise open Tickets for ever."""
    started = Mandate.objects.filter(trigger__thread=candidate.thread_id, trigger__actor_id=candidate.trigger.actor_id)
    return started.count() >= MOST_ROUNDS
