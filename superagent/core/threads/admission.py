"""Puts a Trigger through the gate."""

from policy.gate import Addressing, Facts, Standing, gate
from policy.schema import Policy
from policy.standing import standing_of
from superagent.core.ports import Actor
from superagent.core.threads.models import Candidate, Thread


def standing(policy: Policy, thread: Thread, actor: Actor) -> Standing:
    return standing_of(policy, thread.source_id, actor_id=actor.id, name=actor.name, is_bot=actor.is_bot)


def judge(candidate: Candidate, thread: Thread, policy: Policy, *, thread_has_ticket: bool) -> None:
    """Record on the candidate what the gate says under this Policy."""
    trigger = candidate.trigger
    facts = Facts(
        standing=standing(policy, thread, trigger.actor),
        addressing=Addressing(trigger.addressing),
        thread_has_ticket=thread_has_ticket,
        receives_all=thread.source.port.receives_all(thread.source_id, trigger.scope),
        mode=policy.mode_of(thread.source_id),
        row=policy.of(thread.source_id).row(trigger.scope),
    )
    verdict = gate(facts)
    candidate.standing, candidate.admission, candidate.basis = facts.standing, verdict.admission, verdict.basis
    candidate.save(update_fields=["standing", "admission", "basis"])


def waiting(thread: Thread) -> list[Candidate]:
    """The Thread's candidates that wait for an Eval, in the order they happened."""
    candidates = thread.candidates.filter(state=Candidate.State.WAITING).select_related("trigger")
    return list(candidates.order_by("trigger__happened_at", "trigger_id"))
