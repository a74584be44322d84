"""Who still awaits a reply. No other module writes, or decides anything by, these three fields:

- `Candidate.debt` is the installation's promise that a request gets some word, whichever Ticket has it, or none.
  An explicit message that addresses the agent is `owed`, until an answer, a question, a result or a stop settles it.
- `Input.wants` is what one Ticket has yet to say to a request. A question settles the debt, but the request still
  wants its result.
- `Input.read_after` is the Ticket's latest Report when its worker read the request. Only later Reports answer it.
"""

from collections.abc import Collection

from django.db.models import F, Max, Q, QuerySet

from policy.gate import Addressing
from superagent.core.effects.models import Effect, Purpose
from superagent.core.ports.events import Actor
from superagent.core.threads.models import Candidate, Trigger
from superagent.core.tickets.models import HELD, Input, Report, Ticket

SETTLING = (Purpose.ANSWER, Purpose.RESULT, Purpose.QUESTION)
READING_ORDER = (F("read_after").asc(nulls_last=True), "id")


def requests(ticket: Ticket, *, unread_too: bool = False) -> QuerySet[Input]:
    """The explicit messages that a Ticket owns, and the one that its Mandate stands on, in the order they were read."""
    asking = Q(explicit=True) | Q(trigger=ticket.mandate.trigger_id)
    held = ticket.inputs.filter(asking, state__in=HELD if unread_too else [Input.State.READ])
    return held.select_related("trigger").order_by(*READING_ORDER)


def open_requests(ticket: Ticket, *, unread_too: bool = False) -> QuerySet[Input]:
    """The requests to which the Ticket still has something to say."""
    return requests(ticket, unread_too=unread_too).exclude(wants="")


def waiting_for(ticket: Ticket, report: Report, *, since: Report | None = None) -> QuerySet[Input]:
    """The open requests that this Report speaks to, but for those that were read before the Report `since`."""
    if report.by_host and not ticket.live_assignments.exists():
        # No worker will read what has come since, so this is the word for that too.
        waiting = open_requests(ticket, unread_too=True)
    else:
        waiting = open_requests(ticket).filter(read_after__lt=report.id)
    return waiting.filter(read_after__gte=since.id) if since else waiting


def without_remarks(inputs: QuerySet[Input]) -> QuerySet[Input]:
    """Leave out the messages that get a result only if work came of them."""
    return inputs.exclude(wants=Input.Wants.NEWS)


def latest_request(ticket: Ticket) -> Trigger:
    """The latest request that is still open, or else the latest of all."""
    latest = open_requests(ticket).last() or requests(ticket).last()
    return latest.message if latest else ticket.mandate.trigger


def requester_in(ticket: Ticket, latest: Trigger) -> Actor:
    """Who last asked for something in this message's Thread. A colleague who only remarked there did not."""
    asking = ~Q(trigger__addressing=Addressing.NONE) | Q(trigger=ticket.mandate.trigger_id)
    request = requests(ticket).filter(asking, trigger__thread=latest.thread_id).last()
    return (request.message if request else latest).actor


def latest_in_each_thread(inputs: QuerySet[Input]) -> list[Trigger]:
    """One message answers all that a conversation has asked."""
    return list({each.message.thread_id: each.message for each in inputs}.values())


def owed(inputs: QuerySet[Input]) -> QuerySet[Input]:
    return inputs.filter(trigger__candidate__debt=Candidate.Debt.OWED)


def owed_requests(ticket: Ticket, *, unread_too: bool = False) -> QuerySet[Input]:
    return owed(requests(ticket, unread_too=unread_too))


def all_owed() -> QuerySet[Candidate]:
    return Candidate.objects.filter(debt=Candidate.Debt.OWED)


def note_verdict(candidate: Candidate) -> None:
    """Set the debt by what the gate has just said. A settled one stays settled."""
    if candidate.debt != Candidate.Debt.SETTLED:
        is_request = candidate.is_explicit and candidate.trigger.is_addressed
        _set_debt(candidate, Candidate.Debt.OWED if is_request else "")


def forget_debt(candidate: Candidate) -> None:
    """An operator has the message evaluated again, so its next verdict may make it owed again."""
    _set_debt(candidate, "")


def settle(messages: QuerySet[Input] | QuerySet[Candidate]) -> None:
    """These messages have had their word, or need none."""
    all_owed().filter(trigger__in=messages.values_list("trigger", flat=True)).update(debt=Candidate.Debt.SETTLED)


def owe_again(cancelled: QuerySet[Effect]) -> None:
    """These Effects will never go out, so whoever they answered is owed a word again."""
    unanswered = cancelled.filter(purpose__in=SETTLING).values("trigger")
    Candidate.objects.filter(trigger__in=unanswered, debt=Candidate.Debt.SETTLED).update(debt=Candidate.Debt.OWED)


def on_arrival(ticket: Ticket, trigger: Trigger, *, explicit: bool) -> dict[str, object]:
    """The fields of a new Input. A remark under a pull request is no reason to say again that it is ready."""
    if not explicit:
        return {"wants": "", "read_after": None}
    is_remark = ticket.pull_request and not trigger.is_addressed
    return {"wants": Input.Wants.NEWS if is_remark else Input.Wants.WORD, "read_after": None}


def mark_read(ticket: Ticket, inputs: Collection[Input]) -> None:
    latest_report = ticket.reports.aggregate(id=Max("id"))["id"] or 0
    Input.objects.filter(id__in=[each.id for each in inputs]).update(state=Input.State.READ, read_after=latest_report)


def was_read(message: Input) -> bool:
    """Whether the worker read the message, even if the Ticket has let go of it since."""
    return message.state == Input.State.READ or message.read_after is not None


def expect_word(inputs: QuerySet[Input]) -> None:
    """These messages get an answer or a result, even if no work comes of them."""
    inputs.exclude(wants=Input.Wants.RESULT).update(wants=Input.Wants.WORD)


def expect_result(ticket: Ticket) -> None:
    """The Ticket has published, so each open request gets the result."""
    open_requests(ticket).update(wants=Input.Wants.RESULT)


def answered(ticket: Ticket, inputs: QuerySet[Input]) -> None:
    """The worker has replied to these. That its pull request is still ready is then no news to them."""
    settle(inputs)
    if ticket.open_pull_request or ticket.is_merged:
        inputs.filter(wants=Input.Wants.WORD).update(wants=Input.Wants.NEWS)


def close(inputs: QuerySet[Input]) -> None:
    """Their Ticket has nothing more to say to these messages."""
    inputs.exclude(wants="").update(wants="")


def close_read_since(ticket: Ticket, report: Report) -> None:
    close(requests(ticket).filter(read_after__gte=report.id))


def _set_debt(candidate: Candidate, debt: str) -> None:
    if candidate.debt != debt:
        candidate.debt = debt
        candidate.save(update_fields=["debt"])
