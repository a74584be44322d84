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
    """Returns the Ticket's explicit messages and its Mandate's own request, in the order they were read."""
    asking = Q(explicit=True) | Q(trigger=ticket.mandate.trigger_id)
    held = ticket.inputs.filter(asking, state__in=HELD if unread_too else [Input.State.READ])
    return held.select_related("trigger").order_by(*READING_ORDER)


def open_requests(ticket: Ticket, *, unread_too: bool = False) -> QuerySet[Input]:
    """Returns the requests to which the Ticket still has something to say."""
    return requests(ticket, unread_too=unread_too).exclude(wants="")


def waiting_for(ticket: Ticket, report: Report, *, since: Report | None = None) -> QuerySet[Input]:
    """Returns the open requests that this Report answers, but for those that were read before the Report `since`."""
    if report.by_host and not ticket.live_assignments.exists():
        # No worker will read the messages that have come since, so this Report answers them too.
        waiting = open_requests(ticket, unread_too=True)
    else:
        waiting = open_requests(ticket).filter(read_after__lt=report.id)
    return waiting.filter(read_after__gte=since.id) if since else waiting


def read_since(ticket: Ticket, report: Report) -> QuerySet[Input]:
    """Returns the Inputs of any kind that the worker has read since this Report."""
    return ticket.inputs.filter(read_after__gte=report.id)


def without_remarks(inputs: QuerySet[Input]) -> QuerySet[Input]:
    """Leave out the messages that get a result only if work came of them."""
    return inputs.exclude(wants=Input.Wants.NEWS)


def latest_request(ticket: Ticket) -> Trigger:
    """Returns the latest request that is still open, or else the latest of all."""
    latest = open_requests(ticket).last() or requests(ticket).last()
    return latest.message if latest else ticket.mandate.trigger


def requester_in(ticket: Ticket, latest: Trigger) -> Actor:
    """Returns who last asked for something in this message's Thread. A colleague's remark there does not count."""
    asking = ~Q(trigger__addressing=Addressing.NONE) | Q(trigger=ticket.mandate.trigger_id)
    request = requests(ticket).filter(asking, trigger__thread=latest.thread_id).last()
    return (request.message if request else latest).actor


def latest_in_each_thread(inputs: QuerySet[Input]) -> list[Trigger]:
    """Returns each Thread's last message among these, because one reply answers all that a Thread has asked."""
    return list({each.message.thread_id: each.message for each in inputs}.values())


def owed(inputs: QuerySet[Input]) -> QuerySet[Input]:
    return inputs.filter(trigger__candidate__debt=Candidate.Debt.OWED)


def owed_requests(ticket: Ticket, *, unread_too: bool = False) -> QuerySet[Input]:
    return owed(requests(ticket, unread_too=unread_too))


def all_owed() -> QuerySet[Candidate]:
    return Candidate.objects.filter(debt=Candidate.Debt.OWED)


def note_verdict(candidate: Candidate) -> None:
    """Set the debt by what the gate has just said. A settled debt stays settled."""
    if candidate.debt != Candidate.Debt.SETTLED:
        is_request = candidate.is_explicit and candidate.trigger.is_addressed
        _set_debt(candidate, Candidate.Debt.OWED if is_request else "")


def forget_debt(candidate: Candidate) -> None:
    """Clear the debt of a message that an operator has evaluated again, so that the gate can make it owed again."""
    _set_debt(candidate, "")


def settle(messages: QuerySet[Input] | QuerySet[Candidate]) -> None:
    """Settle the debt of these messages, which have had their reply or need none."""
    all_owed().filter(trigger__in=messages.values_list("trigger", flat=True)).update(debt=Candidate.Debt.SETTLED)


def owe_again(cancelled: QuerySet[Effect]) -> None:
    """Restore the debt of the messages that these Effects answered, because the Effects will never go out."""
    unanswered = cancelled.filter(purpose__in=SETTLING).values("trigger")
    Candidate.objects.filter(trigger__in=unanswered, debt=Candidate.Debt.SETTLED).update(debt=Candidate.Debt.OWED)


def initial_fields(ticket: Ticket, trigger: Trigger, *, explicit: bool) -> dict[str, object]:
    """Returns this module's fields for a new Input. A remark under a pull request needs no second "ready"."""
    if not explicit:
        return {"wants": "", "read_after": None}
    is_remark = ticket.pull_request and not trigger.is_addressed
    return {"wants": Input.Wants.NEWS if is_remark else Input.Wants.WORD, "read_after": None}


def mark_read(ticket: Ticket, inputs: Collection[Input]) -> None:
    latest_report = ticket.reports.aggregate(id=Max("id"))["id"] or 0
    Input.objects.filter(id__in=[each.id for each in inputs]).update(state=Input.State.READ, read_after=latest_report)


def was_read(message: Input) -> bool:
    """Returns whether the worker read the message, even if the Ticket has let go of it since."""
    return message.state == Input.State.READ or message.read_after is not None


def expect_word(inputs: QuerySet[Input]) -> None:
    """Have these messages get an answer or a result, even if no work comes of them."""
    inputs.exclude(wants=Input.Wants.RESULT).update(wants=Input.Wants.WORD)


def expect_result(ticket: Ticket) -> None:
    """Have each open request get the result, because the Ticket has published."""
    open_requests(ticket).update(wants=Input.Wants.RESULT)


def mark_answered(ticket: Ticket, inputs: QuerySet[Input]) -> None:
    """Record that the worker has replied to these messages. They are not told again that the pull request is ready."""
    settle(inputs)
    if ticket.open_pull_request or ticket.is_merged:
        inputs.filter(wants=Input.Wants.WORD).update(wants=Input.Wants.NEWS)


def mark_reviewed(ticket: Ticket, inputs: QuerySet[Input]) -> None:
    """Record that a review has answered these messages. They get a result too only if the Ticket publishes."""
    settle(inputs)
    # After a push that failed, the review stands in its place.
    (inputs if ticket.unpublished else inputs.filter(wants=Input.Wants.WORD)).update(wants=Input.Wants.NEWS)


def close(inputs: QuerySet[Input]) -> None:
    """Record that the Ticket has nothing more to say to these messages."""
    inputs.exclude(wants="").update(wants="")


def close_read_since(ticket: Ticket, report: Report) -> None:
    close(requests(ticket).filter(read_after__gte=report.id))


def _set_debt(candidate: Candidate, debt: str) -> None:
    if candidate.debt != debt:
        candidate.debt = debt
        candidate.save(update_fields=["debt"])
