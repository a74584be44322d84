"""Telling a worker that the Policy no longer backs its Mandate. The work is never cancelled for that."""

from policy.schema import Policy
from superagent.core.tickets.lifecycle import wake_worker
from superagent.core.tickets.lifecycle.resume import as_cause, objections_to
from superagent.core.tickets.models import Input, Ticket
from superagent.core.tickets.stage import Stage

WIND_DOWN = (
    "The team's Policy has changed. {why} Finish the step that you are in, or commit and publish what you have as a "
    "draft, and report. Start nothing new."
)
RESTORED = "The team's Policy has changed again, and backs your Mandate as before."


def affected_tickets(policy: Policy) -> list[Ticket]:
    """Returns the open Tickets to which this Policy has other objections than their workers were last told."""
    related = ["mandate__trigger__thread__source", "mandate__trigger__candidate", "mandate__workplace"]
    live = Ticket.objects.filter(stage__in=Stage.values).select_related(*related).order_by("id")
    return [ticket for ticket in live if objections_to(ticket.mandate, policy) != ticket.objections]


def tell_of_policy(ticket: Ticket, policy: Policy) -> None:
    """Tell an open, locked Ticket's worker of each new objection to its Mandate, or that the last one has gone."""
    raised, told = objections_to(ticket.mandate, policy), ticket.objections
    ticket.objections = raised
    if new := [each for each in raised if each not in told]:
        Input.objects.create(ticket=ticket, kind=Input.Kind.POLICY, note=WIND_DOWN.format(why=as_cause(new)))
        wake_worker.wake_unless_blocked(ticket)
    elif told and not raised:
        Input.objects.create(ticket=ticket, kind=Input.Kind.NOTE, note=RESTORED)
