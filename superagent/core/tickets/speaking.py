"""Everything that the agent may say. Each allowance is a unique key in the outbox, so no caller can exceed it."""

from django.db.models import QuerySet

from policy.gate import Addressing
from superagent.core.effects import outbox
from superagent.core.effects.actions import React, Say
from superagent.core.effects.models import Effect, Purpose
from superagent.core.ports import Reaction
from superagent.core.threads.models import Trigger
from superagent.core.tickets.models import Input, Report, Ticket
from superagent.core.tickets.stage import Status

ACKNOWLEDGEMENT_HOLD_SECONDS = 60

_OPENINGS = {Status.BLOCKED: "I can't go on with this. ", Status.FAILED: "I couldn't finish this. "}


def react(trigger: Trigger, reaction: Reaction) -> None:
    action = React(handle=trigger.handle, reaction=reaction)
    outbox.enqueue(action, purpose=Purpose.REACTION, allowance=f"{trigger.id}:{reaction}", about=trigger)


def say_cannot_start(trigger: Trigger, text: str) -> None:
    """The host says, once, that it cannot start on a request. This needs no Mandate and no model."""
    outbox.enqueue(Say(text=text), purpose=Purpose.NOTICE, allowance=f"{trigger.id}:cannot_start", about=trigger)


def acknowledge(ticket: Ticket, text: str) -> bool:
    """Once per request, and only if a minute passes without a result. Returns False if it is not allowed."""
    held = ACKNOWLEDGEMENT_HOLD_SECONDS
    return is_owed(ticket) and _say(ticket, ticket.request, Purpose.ACKNOWLEDGEMENT, text, hold_seconds=held)


def ask(ticket: Ticket, report: Report) -> None:
    pull = ticket.pull_request
    lines = [report.summary, pull.url if pull else "", f"@{ticket.request.actor_name} {report.question}"]
    _settle(ticket, Purpose.QUESTION, lines)


def announce(ticket: Ticket, report: Report) -> None:
    """The result, once per request and status, in the conversation that asked."""
    lines = [_OPENINGS.get(Status(report.status), "") + report.summary]
    if report.status == Status.READY and (pull := ticket.pull_request):
        lines.append(f"Ready for review: {pull.url}")
    _settle(ticket, Purpose.RESULT, lines, variant=report.status)


def is_owed(ticket: Ticket) -> bool:
    """Whether the current request has had neither a result nor a question."""
    return not _answers(ticket).filter(trigger=ticket.request_id).exists()


def _answers(ticket: Ticket) -> QuerySet[Effect]:
    return ticket.effects.filter(purpose__in=[Purpose.RESULT, Purpose.QUESTION]).exclude(state=Effect.State.CANCELLED)


def _owed_elsewhere(ticket: Ticket) -> list[Trigger]:
    """In each of its other Threads, the latest request that the worker has read, if nothing there has answered it."""
    read = Trigger.objects.filter(inputs__ticket=ticket, inputs__explicit=True, inputs__state=Input.State.READ)
    requests = [ticket.mandate.trigger, *read.exclude(addressing=Addressing.NONE).order_by("id")]
    latest = {each.thread_id: each for each in requests if each.thread_id != ticket.request.thread_id}
    answers = _answers(ticket)
    return [
        each for each in latest.values() if not answers.filter(thread=each.thread_id, trigger__gte=each.id).exists()
    ]


def _settle(ticket: Ticket, purpose: Purpose, lines: list[str], variant: str = "") -> None:
    # One that was attempted may be out already, so it has to run its course.
    outbox.cancel(ticket.effects.filter(purpose=Purpose.ACKNOWLEDGEMENT, attempts=0))
    # A question is asked in one place. The other requests stay owed, and get the result.
    for request in [ticket.request, *(_owed_elsewhere(ticket) if purpose is Purpose.RESULT else [])]:
        _say(ticket, request, purpose, "\n\n".join(filter(None, lines)), variant=variant)


def _say(
    ticket: Ticket, request: Trigger, purpose: Purpose, text: str, *, variant: str = "", hold_seconds: float = 0
) -> bool:
    effect = outbox.enqueue(
        Say(text=text),
        purpose=purpose,
        allowance=f"{ticket.id}:{request.id}:{variant}",
        about=request,
        ticket_id=ticket.id,
        hold_seconds=hold_seconds,
    )
    return effect is not None
