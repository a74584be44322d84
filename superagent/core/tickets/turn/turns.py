"""The operations of a turn. Each commits only while the turn's lease holds."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone

from policy import versions
from superagent.config.causes import Cause
from superagent.config.redaction import redact
from superagent.core.ports import model_outage
from superagent.core.threads.models import Trigger
from superagent.core.tickets import locking
from superagent.core.tickets.inbox import inputs, rounds
from superagent.core.tickets.lifecycle import policy_notices, wake_worker
from superagent.core.tickets.lifecycle.reports import file_report, file_workers_report, restore_earlier_state
from superagent.core.tickets.models import Assignment, Input, Report, Ticket
from superagent.core.tickets.speech import agent_messages, awaited_replies, caveats, wording
from superagent.core.tickets.stage import AssignmentState, Status
from superagent.core.tickets.state import end_assignment
from superagent.work.claim import MOST_CRASHES, is_excused
from superagent.work.lease import Lease
from superagent.work.pause import is_paused

log = logging.getLogger(__name__)

STOP_CHECK_SECONDS = 10

UNFILED_NOTE = (
    "Your last Report was neither filed nor posted, because only senders who are not on the allowed list had woken "
    "you. If it still holds, say it again."
)
RECOVERY_NOTE = (
    "Your previous run was interrupted, and its processes are gone. A command without a result may have run in part. "
    "Check the state of the clone before you repeat anything."
)


@contextmanager
def holding(lease: Lease) -> Iterator[Ticket]:
    """Yield the lease's Ticket, locked, in a transaction that an earlier holder of the lease cannot commit."""
    with lease.atomic(), locking.changing(int(lease.key)) as ticket:
        yield ticket


def begin(lease: Lease) -> Ticket | None:
    """Start the pending Assignment, or replace one whose holder died. Returns None if there is nothing to run."""
    with holding(lease) as ticket:
        assignment = ticket.live_assignments.first()
        if not assignment:
            return None
        if not ticket.is_open or not ticket.mandate.is_active:
            end_assignment(ticket)
            return None
        if assignment.state == AssignmentState.RUNNING:
            end_assignment(ticket)
            ticket.crashes += not is_excused(lease.work)
            if ticket.crashes >= MOST_CRASHES:
                _file_for_host(ticket, Status.FAILED, wording.CRASHED)
                return None
            inputs.leave_note(ticket, RECOVERY_NOTE)
            assignment = Assignment(ticket=ticket)
        assignment.state, assignment.started_at, ticket.start_error = AssignmentState.RUNNING, timezone.now(), ""
        assignment.save()
        # A change of Policy misses a Ticket that is accepted or resumed at the same moment, so each turn looks again.
        policy_notices.tell_of_policy(ticket, versions.current().policy)
        return ticket


def leave_note(lease: Lease, topic: str, note: str) -> None:
    """Leave at most one note on a topic between two model calls: a turn that has to wait begins again every minute."""
    with holding(lease) as ticket:
        key = f"note {topic} {ticket.charges.count()}"
        Input.objects.get_or_create(ticket=ticket, key=key, defaults={"kind": Input.Kind.NOTE, "note": note})


def tell_worker(lease: Lease, note: str) -> None:
    with holding(lease) as ticket:
        inputs.leave_note(ticket, redact(note))


@contextmanager
def reading_inputs(lease: Lease) -> Iterator[list[Input]]:
    """Yield the unread Inputs. They count as read if the block, which stores them in the worker's history, commits."""
    with holding(lease) as ticket:
        yield inputs.take_unread(ticket)


def has_unread(lease: Lease) -> bool:
    """Returns whether the worker has Inputs to read. During a pause it has none, because a pause holds Inputs back."""
    return inputs.readable(Ticket.objects.get(id=int(lease.key))).exists() and not is_paused()


def has_urgent(lease: Lease) -> bool:
    """Returns whether an unread Input is worth interrupting an outside agent for. An unlisted sender's is not."""
    unread = inputs.readable(Ticket.objects.get(id=int(lease.key)))
    return any(each.has_authority for each in unread) and not is_paused()


def has_news(lease: Lease) -> bool:
    return inputs.has_news(Ticket.objects.get(id=int(lease.key))) and not is_paused()


def complete_step(lease: Lease) -> None:
    """Forgive earlier crashes, as the worker has made progress. Call this in the transaction that stores a step."""
    Ticket.objects.filter(id=int(lease.key), crashes__gt=0).update(crashes=0)


def report(lease: Lease, status: Status, summary: str, question: str = "", caveat: str = "") -> bool:
    """File a Report. Returns whether it ended the Assignment, as a question or any status but `progress` does."""
    with holding(lease) as ticket:
        if status is Status.READY and not question and (reason := rounds.reason_to_block(ticket)):
            status, summary = Status.BLOCKED, f"{reason}\n\n{summary}".strip()
        is_awaited = status is Status.READY and not question and agent_messages.is_result_awaited(ticket)
        if is_awaited or not ticket.is_weighing_advice:
            file_workers_report(ticket, status, summary, question, caveat)
        elif question or caveat or status in {Status.BLOCKED, Status.FAILED}:
            inputs.leave_note(ticket, UNFILED_NOTE)
        if status is Status.PROGRESS and not question:
            return False
        _end_turn(ticket)
        return True


def wait_for_jobs(lease: Lease, summary: str) -> None:
    """File `waiting`, and keep the Assignment and its slot."""
    summary = redact(summary)
    with holding(lease) as ticket:
        if not ticket.is_weighing_advice:
            ticket.report = Report.objects.create(ticket=ticket, status=Status.WAITING, summary=summary)


def lift_waiting(lease: Lease) -> None:
    """Lift the `waiting` Report, because what the worker waited for has come."""
    with holding(lease) as ticket:
        if ticket.status is Status.WAITING and not ticket.is_weighing_advice:
            ticket.report = None


def end_waiting(lease: Lease) -> None:
    """End the turn, because what the worker waited for never came. Any other Report that is not lifted still stands."""
    with holding(lease) as ticket:
        if ticket.owes_report or ticket.status is Status.WAITING:
            _file_for_host(ticket, Status.WAITING, wording.JOBS_KILLED)
        _end_turn(ticket)


def owes_report(lease: Lease) -> bool:
    return Ticket.objects.get(id=int(lease.key)).owes_report


def end_without_report(lease: Lease) -> None:
    """End the turn of a worker that fell silent. An earlier Report that nothing has lifted still stands."""
    with holding(lease) as ticket:
        if ticket.owes_report:
            owed = awaited_replies.owed_requests(ticket).exists()
            if owed or not restore_earlier_state(ticket):
                status = Status.FAILED if owed else Status.WAITING
                _file_for_host(ticket, status, wording.NO_RESULT)
        _end_turn(ticket)


def block_at_cap(lease: Lease, reason: str) -> None:
    with holding(lease) as ticket:
        _tell_of_interruption(ticket)
        ticket.at_cap = not ticket.is_weighing_advice
        _file_for_host(ticket, Status.BLOCKED, reason)
        _end_turn(ticket)


def fail(lease: Lease, reason: str, *, detail: str) -> None:
    """File `failed`, and post the reason. The detail may name internal addresses, so it stays in the panel."""
    with holding(lease) as ticket:
        _tell_of_interruption(ticket)
        _file_for_host(ticket, Status.FAILED, reason, detail)
        _end_turn(ticket)


def give_up(lease: Lease, reason: str, status: Status = Status.BLOCKED, *, detail: str = "") -> None:
    """Halt the work. Messages that the worker has not read stay unread, and only a new message restarts the work."""
    with holding(lease) as ticket:
        end_assignment(ticket)
        _file_for_host(ticket, status, reason, detail)


def requeue(lease: Lease, *, notice: str = "", error: str = "") -> None:
    """Queue the turn again, when it cannot go on through no fault of the worker's. The same history continues later."""
    with holding(lease) as ticket:
        _tell_of_interruption(ticket)
        ticket.assignments.filter(state=AssignmentState.RUNNING).update(state=AssignmentState.PENDING)
        if ticket.is_weighing_advice:
            return
        ticket.start_error = Cause(error).cleaned(redact)
        if notice:
            for request in _waiting_requests(ticket):
                agent_messages.say_cannot_start(request, notice)


def tell_of_outage(lease: Lease) -> None:
    with holding(lease) as ticket:
        for request in _waiting_requests(ticket):
            agent_messages.say_model_is_out(request)


def require_stops_checked(lease: Lease) -> None:
    """Raises ModelUnavailable while an outage keeps anyone from reading a message that may stop the Ticket."""
    unchecked = Input.objects.filter(ticket=int(lease.key), trigger__candidate__may_stop=True)
    if threads := {str(each) for each in unchecked.values_list("trigger__thread", flat=True)}:
        for work in model_outage.waiting():
            if work.kind == "eval" and work.key in threads:
                raise model_outage.ModelUnavailable(work.error, STOP_CHECK_SECONDS)


def suspend(lease: Lease) -> None:
    """Leave the turn to a new Assignment, when this process is stopping or the database failed. No crash is counted."""
    with holding(lease) as ticket:
        if ticket.assignments.filter(state=AssignmentState.RUNNING).exists():
            end_assignment(ticket)
            inputs.leave_note(ticket, RECOVERY_NOTE)
            Assignment.objects.create(ticket=ticket)


def _waiting_requests(ticket: Ticket) -> list[Trigger]:
    return awaited_replies.latest_in_each_thread(awaited_replies.owed_requests(ticket, unread_too=True))


def _file_for_host(ticket: Ticket, status: Status, reason: str, detail: str = "") -> None:
    """File the host's Report on how a turn ended. A turn that only weighed advice leaves the Ticket as it was."""
    if ticket.is_weighing_advice:
        log.info("%s has left advice aside: %s", ticket.name, reason)
    else:
        file_report(ticket, status, reason, by_host=True, detail=detail)


def _tell_of_interruption(ticket: Ticket) -> None:
    """Tell the worker that its jobs are gone, or it would wait for them. A turn that asked no model started none."""
    running = ticket.assignments.filter(state=AssignmentState.RUNNING).first()
    if running and ticket.charges.filter(created_at__gte=running.started_at).exists():
        inputs.leave_note(ticket, RECOVERY_NOTE)


def _end_turn(ticket: Ticket) -> None:
    end_assignment(ticket)
    wake_worker.wake_for_inputs(ticket)  # an Input may have arrived during the last step
    caveats.tell(ticket)
