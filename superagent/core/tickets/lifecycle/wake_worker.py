"""What starts a Ticket's worker again."""

from superagent.core.tickets.inbox import rounds
from superagent.core.tickets.lifecycle.reports import file_report
from superagent.core.tickets.models import Assignment, Input, Ticket
from superagent.core.tickets.speech import awaited_replies
from superagent.core.tickets.stage import AssignmentState, Status
from superagent.work.models import Priority
from superagent.work.wake import wake


def wake_for_inputs(ticket: Ticket) -> None:
    """See to it that the worker reads what is new. Only an explicit message gets past a block."""
    if not ticket.is_open:
        return
    unread = list(ticket.inputs.filter(state=Input.State.UNREAD).exclude(kind=Input.Kind.NOTE).order_by("id"))
    if explicit := [each for each in unread if each.explicit]:
        if ticket.is_stuck or ticket.question:
            # Someone who answers, or lifts a block, waits for a word as much as someone who asks anew.
            awaited_replies.expect_word(ticket.inputs.filter(id=explicit[-1].id))
        unblock_ticket(ticket)
        queue_turn(ticket, Priority.PERSON)
    elif ticket.live_assignments.exists():
        withdraw_ready(ticket, unread)
    elif not ticket.is_stuck:
        _wake_without_authority(ticket, unread)


def wake_unless_blocked(ticket: Ticket) -> None:
    """For what has no authority. It lifts no block, even if an explicit message from before the block is unread."""
    if not ticket.is_stuck:
        wake_for_inputs(ticket)


def unblock_ticket(ticket: Ticket) -> None:
    """A person has spoken: the latest Report no longer stands, and what was used up is renewed."""
    if ticket.is_stuck:  # they have been told what was kept back, and why the rounds ended
        ticket.unpublished, ticket.rounds = "", {}
    if ticket.at_cap:
        ticket.cap_multiplier, ticket.at_cap = ticket.cap_multiplier + 1, False
    ticket.report, ticket.question, ticket.crashes = None, "", 0


def queue_turn(ticket: Ticket, priority: Priority) -> None:
    """Have a turn run, unless one is running, which will find what is new at its next step."""
    live = ticket.live_assignments.first() or Assignment.objects.create(ticket=ticket)
    if live.state == AssignmentState.PENDING:
        # A Ticket that never ran is a launch, however much people write to it.
        wake("turn", ticket.id, priority if ticket.base_sha else Priority.LAUNCH)


def withdraw_ready(ticket: Ticket, news: list[Input]) -> None:
    """It is not ready while the worker is awake over a red check, a review or a conflict."""
    needs_a_fix = any(each.kind == Input.Kind.CONFLICT or (each.party and each.listed) for each in news)
    if ticket.status is Status.READY and needs_a_fix:
        ticket.report = None


def _wake_without_authority(ticket: Ticket, unread: list[Input]) -> None:
    if reason := rounds.objection(ticket):
        file_report(ticket, Status.BLOCKED, reason, by_host=True)
        return
    unheard = rounds.unheard(ticket)
    # A Ticket that waits for a person has nothing to finish, and reads a Policy notice when it next runs.
    is_idle = ticket.status is Status.WAITING and not ticket.question
    if waking := [each for each in unread if each not in unheard and (is_idle or each.kind != Input.Kind.POLICY)]:
        withdraw_ready(ticket, waking)
        queue_turn(ticket, Priority.WAKE)
