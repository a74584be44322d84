"""What becomes of a Ticket when someone else closes one of its own Threads."""

from datetime import datetime, timedelta

from django.db.models import Q

from superagent.core.effects import outbox
from superagent.core.effects.models import Purpose
from superagent.core.threads.models import Candidate, Thread, Trigger
from superagent.core.tickets.inbox import ownership
from superagent.core.tickets.lifecycle import end_ticket, wake_worker
from superagent.core.tickets.models import HELD, Input, Ticket
from superagent.core.tickets.speech import awaited_replies

# "Close with comment" is one act, though the comment's time and the close's time may differ by this much.
ONE_ACT = timedelta(seconds=2)
CLOSED = (
    "{thread} was closed, and not by a pull request of yours. Unless the work is plainly still wanted, publish nothing "
    "more and report `dropped`."
)


def record_closed(ticket: Ticket, thread: Thread, closed_at: datetime, *, request: Trigger | None) -> None:
    """End the locked Ticket quietly, or tell its worker once. Nothing happens if the request came after the close."""
    if not ticket.is_open or (request and closed_at < request.happened_at):
        return
    asked_in_closing = request and request.is_addressed and closed_at - request.happened_at <= ONE_ACT
    if _can_be_dropped(ticket, thread, closed_at) and not asked_in_closing:
        end_ticket.halt(ticket)
        outbox.cancel(ticket.effects.exclude(purpose=Purpose.ANSWER))
        # What was written before the close must not go back to the gate, where it would start the work again.
        earlier = ticket.inputs.filter(state__in=HELD, trigger__happened_at__lte=closed_at)
        awaited_replies.settle(earlier)
        ownership.let_go(earlier, Input.State.RELEASED).update(state=Candidate.State.DECIDED, may_stop=False)
        end_ticket.end(ticket, Ticket.Outcome.DROPPED)
        return
    if _has_been_told(ticket, thread):
        return
    fields = {"kind": Input.Kind.CLOSED, "note": CLOSED.format(thread=thread.name), "listed": True}
    key = f"closed {thread.id} {int(closed_at.timestamp())}"
    if Input.objects.get_or_create(ticket=ticket, key=key, defaults=fields)[1]:
        wake_worker.wake_unless_blocked(ticket)


def _has_been_told(ticket: Ticket, thread: Thread) -> bool:
    """Whoever opened a Thread can close it again and again, so one close counts until the next explicit message."""
    latest = ticket.inputs.filter(Q(explicit=True) | Q(key__startswith=f"closed {thread.id} ")).order_by("id").last()
    return latest is not None and not latest.explicit


def _can_be_dropped(ticket: Ticket, thread: Thread, closed_at: datetime) -> bool:
    """Returns whether the Ticket may end unseen. It may not if it has a pull request, or anyone else waits for it."""
    explicit = ticket.inputs.filter(explicit=True)
    if thread.id != ticket.thread_id or ticket.pull_request or explicit.exclude(trigger__thread=thread).exists():
        return False
    if explicit.filter(trigger__happened_at__gt=closed_at).exists():
        return False
    has_started = ticket.assignments.filter(started_at__isnull=False).exists()
    waits_for_a_person = ticket.is_stuck or bool(ticket.question)
    return not has_started or waits_for_a_person or ticket.is_unasked
