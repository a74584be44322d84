"""Putting a stored message through the gate, and sending it to an Eval."""

from django.db.models import QuerySet

from policy.gate import Addressing, GateFacts, gate
from policy.schema import Policy
from superagent.core.threads.models import Candidate, Source, Thread
from superagent.core.tickets.speech import awaited_replies
from superagent.work.models import Priority
from superagent.work.wake import wake


def facts_of(candidate: Candidate, source: Source, policy: Policy) -> GateFacts:
    trigger = candidate.trigger
    standing, addressing = source.standing_of(trigger.actor, policy), Addressing(trigger.addressing)
    return source.gate_facts(policy, standing, addressing, trigger.scope, follow_up=candidate.follow_up)


def rate(candidate: Candidate, thread: Thread, policy: Policy) -> None:
    """Put the message through the gate under this Policy, and store the result on its Candidate."""
    facts = facts_of(candidate, thread.source, policy)
    verdict = gate(facts)
    candidate.standing, candidate.admission, candidate.basis = facts.standing, verdict.admission, verdict.basis
    candidate.save(update_fields=["standing", "admission", "basis", "follow_up"])
    awaited_replies.note_verdict(candidate)


def send_to_eval(candidate: Candidate) -> None:
    candidate.move_to(Candidate.State.WAITING)
    queue_eval(candidate.thread_id, explicit=candidate.is_explicit)


def queue_eval(thread_id: int, *, explicit: bool) -> None:
    wake("eval", thread_id, Priority.PERSON if explicit else Priority.UNASKED)


def in_order(candidates: QuerySet[Candidate]) -> list[Candidate]:
    """Returns the Candidates in the order in which their messages were written."""
    return sorted(candidates.select_related("trigger"), key=lambda candidate: candidate.trigger.order)


def undecided(thread: Thread) -> list[Candidate]:
    """Returns the Thread's Candidates that wait for an Eval, or for a person because they could not be judged."""
    return in_order(thread.candidates.filter(state__in=[Candidate.State.WAITING, Candidate.State.UNAVAILABLE]))
