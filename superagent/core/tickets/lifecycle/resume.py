"""Going on under an old Mandate, if today's Policy would still grant it."""

from policy.gate import Admission
from policy.revalidation import Grant, Objection, objections
from policy.schema import Policy
from superagent.core.threads import candidate_gate
from superagent.core.tickets.lifecycle import end_ticket
from superagent.core.tickets.models import Mandate, Ticket

WHY = {
    Objection.SOURCE_GONE: "The Source of the request no longer works for this repository.",
    Objection.SENDER_NOT_ALLOWED: "The requester is no longer allowed to start this work.",
    Objection.MODE_LEFT_AUTO: "The agent may no longer start work that nobody asked it for.",
    Objection.RULE_CHANGED: "A rule that let this work start has changed or is gone.",
}


def objections_to(mandate: Mandate, policy: Policy) -> list[Objection]:
    thread = mandate.trigger.thread
    matched = [rule for rule in mandate.policy_version.policy.rules if rule.id in mandate.rules]
    return objections(
        Grant(Admission(mandate.strength), matched),
        candidate_gate.facts_of(mandate.trigger.candidate, thread.source, policy),
        listening=thread.is_heard() and thread.workplace() == mandate.place_of_work,
        rules=policy.enabled_rules,
    )


def resume(ticket: Ticket, policy: Policy) -> bool:
    """Open an ended, locked Ticket again, unless it was stopped. A Mandate that fails revalidation is revoked."""
    if not ticket.mandate.is_active:
        return False
    if raised := objections_to(ticket.mandate, policy):
        end_ticket.revoke(ticket, " ".join(WHY[each] for each in raised))
        return False
    ticket.outcome = ""
    return True
