"""Telling a worker that the Policy no longer backs its Mandate. The work is never cancelled for that."""

from django.db.models import QuerySet

from policy.schema import Policy
from superagent.core.tickets.lifecycle import wake_worker
from superagent.core.tickets.lifecycle.resume import in_words, objections_to
from superagent.core.tickets.models import Input, Ticket
from superagent.core.tickets.stage import Stage

WIND_DOWN = (
    "The team's Policy has changed. {why} Finish the step that you are in, or commit and publish what you have as a "
    "draft, and report. Start nothing new."
)
RESTORED = "The team's Policy has changed again, and backs your Mandate as before."


def live_tickets() -> QuerySet[Ticket]:
    """With what `is_affected` reads."""
    related = ["mandate__trigger__thread__source", "mandate__trigger__candidate", "mandate__workplace"]
    return Ticket.objects.filter(stage__in=Stage.values).select_related(*related).order_by("id")


def is_affected(ticket: Ticket, policy: Policy) -> bool:
    return bool(objections_to(ticket.mandate, policy) != ticket.objections)


def tell_of_policy(ticket: Ticket, policy: Policy) -> None:
    """Each objection is told once, to an open, locked Ticket."""
    raised, told = objections_to(ticket.mandate, policy), ticket.objections
    ticket.objections = raised
    if new := [each for each in raised if each not in told]:
        note = WIND_DOWN.format(why=in_words(new))
        Input.objects.create(ticket=ticket, kind=Input.Kind.POLICY, note=note)
        wake_worker.wake_unless_blocked(ticket)
    elif told and not raised:
        Input.objects.create(ticket=ticket, kind=Input.Kind.NOTE, note=RESTORED)
