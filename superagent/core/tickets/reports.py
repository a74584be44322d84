"""What a Report does to its Ticket."""

from superagent.config.redaction import redact
from superagent.core.tickets import inputs, speaking, state
from superagent.core.tickets.models import Report, Ticket
from superagent.core.tickets.stage import Status


def file_report(
    ticket: Ticket, status: Status, summary: str, question: str = "", *, by_host: bool = False, detail: str = ""
) -> None:
    """Make this the locked Ticket's latest Report, and say what it calls for."""
    ticket.report = Report.objects.create(
        ticket=ticket,
        status=status,
        summary=redact(summary),
        question=redact(question),
        by_host=by_host,
        detail=redact(detail),
    )
    if question and not ticket.question:
        ticket.question = ticket.report.question
        speaking.ask(ticket, ticket.report)
    conclude(ticket)


def conclude(ticket: Ticket) -> None:
    """Act on the latest Report as far as the facts allow: `ready` waits until what was published is out."""
    report = ticket.report
    if not report or ticket.question or not ticket.is_open:
        return
    match Status(report.status):
        case Status.READY if ticket.unpublished:
            file_report(ticket, Status.BLOCKED, ticket.unpublished, by_host=True)
        case Status.READY if state.is_reviewable(ticket):
            speaking.announce(ticket, report)
            if not ticket.pull_request:
                _end(ticket, Ticket.Outcome.COMPLETED)
        case Status.BLOCKED | Status.FAILED:
            speaking.announce(ticket, report)
        case Status.DROPPED:
            if speaking.is_owed(ticket):
                speaking.announce(ticket, report)
            if not stay_ready(ticket):
                _end(ticket, Ticket.Outcome.DROPPED)
        case Status.READY | Status.PROGRESS | Status.WAITING:
            pass


def stay_ready(ticket: Ticket) -> bool:
    """A pull request that was ready still is when a later message came to nothing. Returns whether there is one."""
    ready = ticket.reports.filter(status=Status.READY).order_by("id").last()
    if not (ready and ticket.pull_request and state.is_reviewable(ticket)):
        return False
    ticket.report = ready
    return True


def _end(ticket: Ticket, outcome: Ticket.Outcome) -> None:
    ticket.outcome = outcome
    inputs.release_unread(ticket)
