"""Everything that the agent may say. Each allowance is a unique key in the outbox, so no caller can exceed it."""

from superagent.core.effects import outbox
from superagent.core.effects.actions import React, Say
from superagent.core.effects.models import Effect, Purpose
from superagent.core.ports import Reaction
from superagent.core.threads.models import Trigger
from superagent.core.tickets.models import Report, Ticket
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
    return is_owed(ticket) and _say(ticket, Purpose.ACKNOWLEDGEMENT, text, hold_seconds=ACKNOWLEDGEMENT_HOLD_SECONDS)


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
    answers = ticket.effects.filter(trigger=ticket.request_id, purpose__in=[Purpose.RESULT, Purpose.QUESTION])
    return not answers.exclude(state=Effect.State.CANCELLED).exists()


def _settle(ticket: Ticket, purpose: Purpose, lines: list[str], variant: str = "") -> None:
    # One that was attempted may be out already, so it has to run its course.
    outbox.cancel(ticket.effects.filter(purpose=Purpose.ACKNOWLEDGEMENT, attempts=0))
    _say(ticket, purpose, "\n\n".join(filter(None, lines)), variant=variant)


def _say(ticket: Ticket, purpose: Purpose, text: str, *, variant: str = "", hold_seconds: float = 0) -> bool:
    effect = outbox.enqueue(
        Say(text=text),
        purpose=purpose,
        allowance=f"{ticket.id}:{ticket.request_id}:{variant}",
        about=ticket.request,
        ticket_id=ticket.id,
        hold_seconds=hold_seconds,
    )
    return effect is not None
