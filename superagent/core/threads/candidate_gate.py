"""Puts a Trigger through the gate, and keeps track of what it is owed."""

from django.db.models import QuerySet

from policy.gate import Addressing, Facts, Standing, gate
from policy.schema import Policy
from policy.standing import standing_of
from superagent.core.ports.events import Actor
from superagent.core.threads.models import Candidate, Source, Thread
from superagent.work.wake import wake


def standing(policy: Policy, source: Source, actor: Actor) -> Standing:
    if source.port.lists_everyone:
        return Standing.LISTED
    name = actor.id if source.port.is_chat else actor.name  # in a chat anyone can take any name
    return standing_of(policy, source.name, actor_id=actor.id, name=name, is_bot=actor.is_bot)


def facts_of(candidate: Candidate, source: Source, policy: Policy) -> Facts:
    trigger = candidate.trigger
    return Facts(
        standing=standing(policy, source, trigger.actor),
        addressing=Addressing(trigger.addressing),
        thread_has_ticket=candidate.follow_up,
        receives_all=source.port.receives_all(source.name, trigger.scope),
        mode=policy.mode_of(source.name),
        row=policy.of(source.name).row(trigger.scope),
    )


def judge(candidate: Candidate, thread: Thread, policy: Policy) -> None:
    """Record what the gate says under this Policy. An explicit one that addresses the agent is owed."""
    facts = facts_of(candidate, thread.source, policy)
    verdict = gate(facts)
    candidate.standing, candidate.admission, candidate.basis = facts.standing, verdict.admission, verdict.basis
    if candidate.debt != Candidate.Debt.SETTLED:
        candidate.debt = Candidate.Debt.OWED if candidate.is_explicit and candidate.trigger.is_addressed else ""
    candidate.save(update_fields=["standing", "admission", "basis", "follow_up", "debt"])


def settle(candidates: QuerySet[Candidate]) -> None:
    candidates.filter(debt=Candidate.Debt.OWED).update(debt=Candidate.Debt.SETTLED)


def send_to_eval(candidate: Candidate) -> None:
    candidate.move_to(Candidate.State.WAITING)
    wake("eval", candidate.thread_id)


def in_order(candidates: QuerySet[Candidate]) -> list[Candidate]:
    """In the order they happened."""
    return sorted(candidates.select_related("trigger"), key=lambda candidate: candidate.trigger.order)


def undecided(thread: Thread) -> list[Candidate]:
    """Those that wait for an Eval, or for a person because they could not have one."""
    return in_order(thread.candidates.filter(state__in=[Candidate.State.WAITING, Candidate.State.UNAVAILABLE]))
