"""A Ticket's requests: which it has, and which of them still wait for a word."""

from django.db.models import F, Q, QuerySet

from policy.gate import Addressing
from superagent.core.ports.events import Actor
from superagent.core.threads import candidate_gate
from superagent.core.threads.models import Candidate, Trigger
from superagent.core.tickets.models import HELD, Input, Ticket


def requests(ticket: Ticket, *, unread_too: bool = False) -> QuerySet[Input]:
    """The explicit messages that it owns, and the one that its Mandate stands on, in the order they were read."""
    asking = Q(explicit=True) | Q(trigger=ticket.mandate.trigger_id)
    held = ticket.inputs.filter(asking, state__in=HELD if unread_too else [Input.State.READ])
    return held.select_related("trigger").order_by(F("read_after").asc(nulls_last=True), "id")


def latest_request(ticket: Ticket) -> Trigger:
    """The latest that is not done with, or else the latest of all."""
    read = requests(ticket)
    latest = read.exclude(wants="").last() or read.last()
    return latest.message if latest else ticket.mandate.trigger


def requester_in(ticket: Ticket, latest: Trigger) -> Actor:
    """Who last asked for something in this message's Thread. A colleague who only remarked there did not."""
    asking = ~Q(trigger__addressing=Addressing.NONE) | Q(trigger=ticket.mandate.trigger_id)
    request = requests(ticket).filter(asking, trigger__thread=latest.thread_id).last()
    return (request.message if request else latest).actor


def owed(inputs: QuerySet[Input]) -> QuerySet[Input]:
    return inputs.filter(trigger__candidate__debt=Candidate.Debt.OWED)


def latest_in_each_thread(inputs: QuerySet[Input]) -> list[Trigger]:
    """One message answers all that a conversation has asked."""
    return list({each.message.thread_id: each.message for each in inputs}.values())


def settle(inputs: QuerySet[Input]) -> None:
    candidate_gate.settle(Candidate.objects.filter(trigger__in=inputs.values("trigger")))
