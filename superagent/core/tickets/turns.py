"""The operations of a turn. Each commits only while the turn's lease holds."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone

from superagent.config.redaction import redact
from superagent.core.tickets import inputs, speaking, state
from superagent.core.tickets.models import Assignment, Input, Ticket
from superagent.core.tickets.reports import file_report, stay_ready
from superagent.core.tickets.stage import AssignmentState, Status
from superagent.work.lease import Lease

MOST_CRASHES = 3
RECOVERY_NOTE = (
    "Your previous run was interrupted, and its processes are gone. A command without a result may have run in part. "
    "Check the state of the clone before you repeat anything."
)


@contextmanager
def holding(lease: Lease) -> Iterator[Ticket]:
    """The lease's Ticket, locked, in a transaction that an earlier holder cannot commit."""
    with lease.atomic(), state.changing(int(lease.key)) as ticket:
        yield ticket


def begin(lease: Lease) -> Ticket | None:
    """Start the pending Assignment, or succeed one whose holder died. None if there is nothing to run."""
    with holding(lease) as ticket:
        assignment = ticket.live_assignments.first()
        if not assignment:
            return None
        if not ticket.is_open or ticket.mandate.status != "active":
            _end_assignment(ticket)
            return None
        if assignment.state == AssignmentState.RUNNING:
            _end_assignment(ticket)
            ticket.crashes += 1
            if ticket.crashes >= MOST_CRASHES:
                file_report(ticket, Status.FAILED, "The work crashed three times in a row.", by_host=True)
                return None
            inputs.leave_note(ticket, RECOVERY_NOTE)
            assignment = Assignment(ticket=ticket)
        assignment.state, assignment.started_at, ticket.delivery_error = AssignmentState.RUNNING, timezone.now(), ""
        assignment.save()
        return ticket


def record_base(lease: Lease, *, branch: str, sha: str) -> None:
    with holding(lease) as ticket:
        ticket.base_branch, ticket.base_sha = branch, sha


def leave_note(lease: Lease, note: str) -> None:
    with holding(lease) as ticket:
        inputs.leave_note(ticket, note)


@contextmanager
def reading_inputs(lease: Lease) -> Iterator[list[Input]]:
    """The unread Inputs. They count as read if the block, which stores them in the worker's history, commits."""
    with holding(lease) as ticket:
        yield inputs.take_unread(ticket)


def has_unread(lease: Lease) -> bool:
    return Input.objects.filter(ticket_id=int(lease.key), state=Input.State.UNREAD).exists()


def complete_step(lease: Lease) -> None:
    """Part of the transaction that stores a step: progress forgives earlier crashes."""
    Ticket.objects.filter(id=int(lease.key), crashes__gt=0).update(crashes=0)


def acknowledge(lease: Lease, text: str) -> bool:
    with holding(lease) as ticket:
        return speaking.acknowledge(ticket, text)


def report(lease: Lease, status: Status, summary: str, question: str = "") -> bool:
    """File a Report. Returns whether it ended the Assignment, as a question or any status but `progress` does."""
    with holding(lease) as ticket:
        file_report(ticket, status, summary, question)
        if status is Status.PROGRESS and not question:
            return False
        _hand_over(ticket)
        return True


def owes_report(lease: Lease) -> bool:
    return Ticket.objects.get(id=int(lease.key)).owes_report


def end_without_report(lease: Lease) -> None:
    """The worker fell silent. An earlier Report that nothing has lifted still stands, and so does `ready`."""
    with holding(lease) as ticket:
        if ticket.owes_report:
            owed = speaking.is_owed(ticket)
            if owed or not stay_ready(ticket):
                status = Status.FAILED if owed else Status.WAITING
                file_report(ticket, status, "The work stopped without a result.", by_host=True)
        _hand_over(ticket)


def block_at_cap(lease: Lease, reason: str) -> None:
    with holding(lease) as ticket:
        ticket.at_cap = True
        file_report(ticket, Status.BLOCKED, f"{reason} Reply here to allow as much again.", by_host=True)
        _hand_over(ticket)


def fail(lease: Lease, reason: str, *, detail: str) -> None:
    """The requester is told the reason. The detail, which may name internal addresses, stays in the panel."""
    with holding(lease) as ticket:
        file_report(ticket, Status.FAILED, reason, by_host=True, detail=detail)
        _hand_over(ticket)


def give_up(lease: Lease, reason: str) -> None:
    """The host blocks the work. Messages that it could not hand over stay unread, and only a new one restarts it."""
    with holding(lease) as ticket:
        file_report(ticket, Status.BLOCKED, reason, by_host=True)
        _end_assignment(ticket)


def requeue(lease: Lease, *, notice: str = "", error: str = "") -> None:
    """The turn cannot go on now, through no fault of the worker's. The same history continues later."""
    with holding(lease) as ticket:
        ticket.assignments.filter(state=AssignmentState.RUNNING).update(state=AssignmentState.PENDING)
        ticket.delivery_error = redact(error)
        if notice and speaking.is_owed(ticket):
            speaking.say_cannot_start(ticket.request, notice)


def suspend(lease: Lease) -> None:
    """This process is stopping. Another Assignment continues the work, and it counts as no crash."""
    with holding(lease) as ticket:
        if ticket.assignments.filter(state=AssignmentState.RUNNING).exists():
            _end_assignment(ticket)
            inputs.leave_note(ticket, RECOVERY_NOTE)
            Assignment.objects.create(ticket=ticket)


def _hand_over(ticket: Ticket) -> None:
    _end_assignment(ticket)
    if ticket.is_open:
        inputs.rouse(ticket)  # for what arrived during the last step


def _end_assignment(ticket: Ticket) -> None:
    ticket.live_assignments.update(state=AssignmentState.ENDED, ended_at=timezone.now())
