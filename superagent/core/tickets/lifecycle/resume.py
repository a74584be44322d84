"""Resuming an ended Ticket under its old Mandate, if today's Policy would still grant that Mandate."""

from dataclasses import replace

from policy.gate import Admission, Standing
from policy.revalidation import Grant, Objection, objections
from policy.schema import Policy
from superagent.config.causes import Cause
from superagent.core.causes import WorkCause
from superagent.core.threads import former_members
from superagent.core.tickets.inbox import candidate_gate
from superagent.core.tickets.lifecycle import end_ticket
from superagent.core.tickets.models import Mandate, Ticket


def objections_to(mandate: Mandate, policy: Policy) -> list[Objection]:
    thread = mandate.trigger.thread
    matched = [rule for rule in mandate.policy_version.policy.rules if rule.id in mandate.rules]
    grant = Grant(Admission(mandate.strength), matched)
    request = candidate_gate.facts_of(mandate.trigger.candidate, thread.source, policy)
    if request.standing is Standing.UNLISTED and former_members.includes(thread.source, mandate.trigger.actor_id):
        request = replace(request, standing=Standing.LISTED)
    listening = thread.is_switched_on() and thread.workplace() == mandate.place_of_work
    return objections(grant, request, listening=listening, rules=policy.enabled_rules)


def as_cause(raised: list[Objection]) -> Cause:
    return Cause(*(WorkCause[each.name]() for each in raised))


def resume(ticket: Ticket, policy: Policy) -> bool:
    """Open an ended, locked Ticket again, unless it was stopped. A Mandate that fails revalidation is revoked."""
    if not ticket.mandate.is_active:
        return False
    if raised := objections_to(ticket.mandate, policy):
        end_ticket.revoke(ticket, as_cause(raised))
        return False
    ticket.outcome = ""
    return True
