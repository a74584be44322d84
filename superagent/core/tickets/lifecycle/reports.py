"""What a Report does to its Ticket."""

from superagent.config.redaction import redact
from superagent.core.tickets import state
from superagent.core.tickets.lifecycle import end_ticket
from superagent.core.tickets.models import Report, Ticket
from superagent.core.tickets.speech import agent_messages, awaited_replies
from superagent.core.tickets.stage import Status


def file_report(
    ticket: Ticket, status: Status, summary: str, question: str = "", *, by_host: bool = False, detail: str = ""
) -> None:
    """Make this the locked Ticket's latest Report, and say what it calls for."""
    texts = {"summary": redact(summary), "question": redact(question), "detail": redact(detail)}
    ticket.report = Report.objects.create(ticket=ticket, status=status, by_host=by_host, **texts)
    if question and not ticket.question:
        ticket.question, ticket.asked_by_host = ticket.report.question, by_host
        agent_messages.ask(ticket, ticket.report)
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
            agent_messages.announce(ticket, report)
            if not ticket.open_pull_request:
                end_ticket.end(ticket, outcome_of(ticket, without_pull_request=Ticket.Outcome.COMPLETED))
        case Status.BLOCKED | Status.FAILED if report.by_host and ticket.is_merged and _is_over(ticket):
            end_ticket.end(ticket, Ticket.Outcome.MERGED)  # "Thanks!" is no reason to tell anyone of a spent budget
        case Status.BLOCKED | Status.FAILED:
            agent_messages.announce(ticket, report)
        case Status.DROPPED:
            _drop(ticket, report)
        case Status.WAITING if _is_over(ticket):
            end_ticket.end(ticket, outcome_of(ticket, without_pull_request=Ticket.Outcome.CLOSED))
        case Status.READY | Status.PROGRESS | Status.WAITING:
            pass


def come_to_nothing(ticket: Ticket) -> bool:
    """The worker had nothing to say to what woke it. Returns whether the Ticket is back where it was before."""
    if ready := _standing_ready(ticket):
        _return_to(ticket, ready)
        return True
    before = ticket.reports.exclude(status=Status.PROGRESS).order_by("id").last()
    outcomes = {Status.READY: Ticket.Outcome.COMPLETED, Status.DROPPED: Ticket.Outcome.DROPPED}
    earlier = outcomes.get(Status(before.status)) if before and not before.question else None
    if ticket.open_pull_request or state.is_publishing(ticket) or not (earlier or ticket.pull_request):
        return False
    end_ticket.end(ticket, outcome_of(ticket, without_pull_request=earlier or Ticket.Outcome.DROPPED))
    return True


def outcome_of(ticket: Ticket, *, without_pull_request: Ticket.Outcome) -> Ticket.Outcome:
    if ticket.open_pull_request or not ticket.pull_request:
        return without_pull_request
    return Ticket.Outcome.MERGED if ticket.is_merged else Ticket.Outcome.CLOSED


def _is_over(ticket: Ticket) -> bool:
    """Its pull requests are merged or closed, and nobody waits for a word."""
    if not ticket.pull_request or ticket.open_pull_request or state.is_publishing(ticket):
        return False
    return not awaited_replies.owed_requests(ticket).exists()


def _drop(ticket: Ticket, report: Report) -> None:
    """A pull request that was ready still is when a later message came to nothing: a person has something to do."""
    ready = _standing_ready(ticket)
    agent_messages.announce(ticket, report, since=ready)
    if ready:
        _return_to(ticket, ready)
    else:
        end_ticket.end(ticket, outcome_of(ticket, without_pull_request=Ticket.Outcome.DROPPED))


def _standing_ready(ticket: Ticket) -> Report | None:
    pull = ticket.open_pull_request
    if ticket.unpublished or not ((pull and not pull.is_unfinished) or state.is_publishing(ticket)):
        return None
    return ticket.reports.filter(status=Status.READY).order_by("id").last()


def _return_to(ticket: Ticket, ready: Report) -> None:
    """Those who asked before that Report may still have to be told of it. Those who wrote since are done with."""
    awaited_replies.close_read_since(ticket, ready)
    ticket.report = ready
    conclude(ticket)
