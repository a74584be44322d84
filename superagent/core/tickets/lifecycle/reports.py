"""What a Report does to its Ticket."""

from superagent.config.redaction import redact
from superagent.core.declined import Declined
from superagent.core.tickets import state
from superagent.core.tickets.lifecycle import end_ticket, head_evidence
from superagent.core.tickets.models import Report, Ticket
from superagent.core.tickets.speech import agent_messages, awaited_replies, caveats
from superagent.core.tickets.stage import Status


def file_report(
    ticket: Ticket,
    status: Status,
    summary: str,
    question: str = "",
    *,
    by_host: bool = False,
    detail: str = "",
    caveat: str = "",
) -> None:
    """Store the locked Ticket's latest Report, and post the question or the result that it calls for."""
    given = {"summary": summary, "question": question, "detail": detail, "caveat": caveat}
    texts = {name: redact(text) for name, text in given.items()}
    ticket.report = Report.objects.create(ticket=ticket, status=status, by_host=by_host, **texts)
    if question and not ticket.question:
        ticket.question, ticket.asked_by_host = ticket.report.question, by_host
        agent_messages.ask(ticket, ticket.report)
    act_on_report(ticket)


def file_workers_report(ticket: Ticket, status: Status, summary: str, question: str, caveat: str) -> None:
    """File a Report in the worker's words. A `ready` with no summary has nothing to add to the one before it."""
    if not (summary or caveat) and (status is not Status.READY or agent_messages.is_result_awaited(ticket)):
        raise Declined("This Report needs a summary. Only a `ready` for which no request waits can do without.")
    if status is Status.READY and not question:
        head_evidence.require_screens(ticket)
    if caveat and not (ticket.open_pull_request or state.is_publishing(ticket)):
        awaited_replies.expect_word(awaited_replies.open_requests(ticket))  # only a result can carry it
    news = caveats.of_report(ticket, status, redact(summary), redact(caveat))
    ready = ticket.reports.filter(status=Status.READY).order_by("id")
    good_news = ready.filter(caveat="").exclude(summary__in=ticket.reports.values("caveat"))
    earlier = good_news.last() or ready.first()  # bad news may be over by now
    words = "\n\n".join(filter(None, [summary, caveat])) or (earlier.summary if earlier else "")
    file_report(ticket, status, words, question, caveat=news)


def act_on_report(ticket: Ticket) -> None:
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
    caveats.tell(ticket)


def restore_earlier_state(ticket: Ticket) -> bool:
    """Put the Ticket back as it was before a wake-up that led to nothing. Returns whether that was possible."""
    if ready := _ready_that_holds(ticket):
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
    """Returns whether the Ticket's pull requests are all merged or closed, and no request is still owed an answer."""
    if not ticket.pull_request or ticket.open_pull_request or state.is_publishing(ticket):
        return False
    return not awaited_replies.owed_requests(ticket).exists()


def _drop(ticket: Ticket, report: Report) -> None:
    """End a dropped Ticket, unless an earlier `ready` still holds: a person then has a pull request to review."""
    ready = _ready_that_holds(ticket)
    agent_messages.announce(ticket, report, since=ready)
    if ready:
        _return_to(ticket, ready)
    else:
        end_ticket.end(ticket, outcome_of(ticket, without_pull_request=Ticket.Outcome.DROPPED))


def _ready_that_holds(ticket: Ticket) -> Report | None:
    pull = ticket.open_pull_request
    if ticket.unpublished or not ((pull and not pull.is_unfinished) or state.is_publishing(ticket)):
        return None
    return ticket.reports.filter(status=Status.READY).order_by("id").last()


def _return_to(ticket: Ticket, ready: Report) -> None:
    """Put an earlier `ready` Report back in force. Only requests that were read before it may still be told of it."""
    awaited_replies.close_read_since(ticket, ready)
    ticket.report = ready
    act_on_report(ticket)
