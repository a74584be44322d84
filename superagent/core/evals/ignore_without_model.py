"""The messages that code decides alone: those that are refused, withheld, stopped, stale or one too many."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from policy.assessment import Shortfall
from policy.gate import Admission, Basis, Standing
from policy.models import PolicyVersion
from policy.schema import Policy
from superagent.core.causes import WorkCause
from superagent.core.evals.batch import Batch
from superagent.core.evals.models import Decision, Reason
from superagent.core.threads.models import Candidate, Thread
from superagent.core.tickets.inbox import candidate_gate, inputs
from superagent.core.tickets.models import Mandate

MOST_TICKETS_OF_A_BOT = 3  # on one Thread
MOST_ASSESSMENTS_A_DAY = 3  # on one Thread, before unlisted people's follow-ups there get no more


def decide_without_a_model(candidate: Candidate, thread: Thread, version: PolicyVersion) -> bool:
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
    if Standing(candidate.standing).is_bot and _bot_has_started_enough(candidate):
        return [Reason.BOT_ROUNDS]
    if candidate.basis == Basis.FOLLOW_UP and not candidate.has_authority and _was_assessed_enough(thread):
        return [Reason.TOO_MANY]
    return [] if policy.enabled_rules else [Shortfall.NO_RULE_MATCHED]


def _was_assessed_enough(thread: Thread) -> bool:
    today = thread.decisions.filter(created_at__gt=timezone.now() - timedelta(days=1))
    return today.filter(Q(evidence__isnull=False) | Q(kind=Decision.Kind.UNAVAILABLE)).count() >= MOST_ASSESSMENTS_A_DAY


def _was_asked_for(candidate: Candidate) -> bool:
    """Returns whether a label on this very message, or a mention added to it, has started a Ticket already."""
    trigger = candidate.trigger
    same_message = Mandate.objects.filter(trigger__thread=candidate.thread_id, trigger__handle=trigger.handle)
    return bool(trigger.handle) and not trigger.is_addressed and same_message.exists()


def _bot_has_started_enough(candidate: Candidate) -> bool:
    """Returns whether this bot has started enough Tickets here. Two agents could otherwise open Tickets for ever."""
    started = Mandate.objects.filter(trigger__thread=candidate.thread_id, trigger__actor_id=candidate.trigger.actor_id)
    return started.count() >= MOST_TICKETS_OF_A_BOT
