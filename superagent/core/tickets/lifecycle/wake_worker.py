"""What starts a Ticket's worker again."""

from django.utils import timezone

from superagent.core.tickets.inbox import advice, rounds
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
    news = ticket.inputs.filter(state=Input.State.UNREAD).exclude(kind=Input.Kind.NOTE)
    unread = list(news.select_related("trigger__candidate").order_by("id"))
    if explicit := [each for each in unread if each.explicit]:
        if ticket.is_stuck or ticket.question:
            # Someone who answers, or lifts a block, waits for a word as much as someone who asks anew.
            awaited_replies.expect_word(ticket.inputs.filter(id=explicit[-1].id))
        unblock_ticket(ticket)
        queue_turn(ticket, Priority.PERSON)
    elif ticket.live_assignments.exists():
        withdraw_ready(ticket, unread)
        if ticket.advised_at and any(each.has_authority and each.kind != Input.Kind.POLICY for each in unread):
            queue_turn(ticket, Priority.WAKE)
    elif not ticket.is_stuck:
        _wake_unasked(ticket, unread)


def wake_unless_blocked(ticket: Ticket) -> None:
    """Wake the worker for an Input that is not explicit. No block is lifted, even by an old unread one that is."""
    if not ticket.is_stuck:
        wake_for_inputs(ticket)


def unblock_ticket(ticket: Ticket) -> None:
    """Lift the latest Report and renew what was used up, because a person has spoken."""
    if ticket.is_stuck:  # the person has been told what was kept back, and why the rounds ended
        ticket.unpublished, ticket.rounds = "", {}
    if ticket.at_cap:
        ticket.cap_multiplier, ticket.at_cap = ticket.cap_multiplier + 1, False
    ticket.report, ticket.question, ticket.crashes = None, "", 0


def queue_turn(ticket: Ticket, priority: Priority, *, for_advice: bool = False) -> None:
    """Queue a turn. If one is running already, that turn finds what is new at its next step."""
    live = ticket.live_assignments.first() or Assignment.objects.create(ticket=ticket)
    ticket.advised_at = timezone.now() if for_advice else None
    if live.state == AssignmentState.PENDING:
        if not ticket.base_sha:  # it keeps the priority of a launch, however much people write to it
            priority = Priority.UNASKED if ticket.is_unasked else Priority.LAUNCH
        wake("turn", ticket.id, priority)


def withdraw_ready(ticket: Ticket, news: list[Input]) -> None:
    """Lift a `ready` Report if the worker has a red check, a listed bot's review or a conflict to deal with."""
    needs_a_fix = any(each.kind == Input.Kind.CONFLICT or (each.party and each.listed) for each in news)
    if ticket.status is Status.READY and needs_a_fix:
        ticket.report = None


def _wake_unasked(ticket: Ticket, unread: list[Input]) -> None:
    if reason := rounds.reason_to_block(ticket):
        file_report(ticket, Status.BLOCKED, reason, by_host=True)
        return
    unheard = rounds.unheard(ticket)
    # A Ticket that waits for a person has nothing to finish, and reads a Policy notice when it next runs.
    is_idle = ticket.status is Status.WAITING and not ticket.question
    waking = [each for each in unread if each not in unheard and (is_idle or each.kind != Input.Kind.POLICY)]
    if any(each.has_authority for each in waking):
        withdraw_ready(ticket, waking)
        queue_turn(ticket, Priority.WAKE)
    elif waking and advice.take_turn(ticket):
        queue_turn(ticket, Priority.UNASKED, for_advice=True)
