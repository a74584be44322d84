"""Locking a Ticket, and saving it with its stage up to date."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import QuerySet
from django.utils import timezone

from superagent.core.effects.models import Effect, Purpose
from superagent.core.threads.models import Thread
from superagent.core.threads.record import lock_threads
from superagent.core.tickets.models import Subscription, Ticket
from superagent.core.tickets.stage import AssignmentState, StageFacts, stage_of


def locked_tickets() -> QuerySet[Ticket]:
    return Ticket.objects.select_for_update(no_key=True, of=["self"]).order_by("id")


@contextmanager
def changing(ticket_id: int) -> Iterator[Ticket]:
    """Inside a transaction: lock the Ticket, after its Threads, to which an ending Ticket gives messages back."""
    lock_threads(Subscription.objects.filter(ticket_id=ticket_id).values_list("thread_id", flat=True))
    ticket = locked_tickets().get(id=ticket_id)
    yield ticket
    save(ticket)


def save(ticket: Ticket) -> None:
    stage = stage_of(_facts(ticket)) if ticket.is_open else ""
    if stage != ticket.stage:
        ticket.stage, ticket.since = stage, timezone.now()
    ticket.save()


def has_ticket(thread: Thread) -> bool:
    """Whether the Thread is some Ticket's own, open or ended."""
    return thread.subscriptions.exists()


def is_publishing(ticket: Ticket) -> bool:
    return ticket.effects.filter(purpose=Purpose.PUBLICATION, state=Effect.State.PENDING).exists()


def is_reviewable(ticket: Ticket) -> bool:
    pull = ticket.pull_request
    return not (ticket.unpublished or is_publishing(ticket) or (pull and pull.draft))


def _facts(ticket: Ticket) -> StageFacts:
    assignment = ticket.assignments.order_by("id").last()
    return StageFacts(
        delivery_failed=bool(ticket.delivery_error),
        question_open=bool(ticket.question),
        status=ticket.status,
        reviewable=is_reviewable(ticket),
        assignment=AssignmentState(assignment.state) if assignment else None,
    )
