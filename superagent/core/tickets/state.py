"""Saving a Ticket with its stage up to date."""

import logging
from functools import partial

from django.db import transaction
from django.utils import timezone

from superagent.core.effects.models import Effect, Purpose
from superagent.core.tickets.merge import when_ready
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.stage import AssignmentState, StageFacts, stage_of

log = logging.getLogger(__name__)


def save(ticket: Ticket) -> None:
    stage = stage_of(_facts(ticket)) if ticket.is_open else ""
    if stage != ticket.stage:
        ticket.waited_seconds = ticket.seconds_waited
        ticket.stage, ticket.since = stage, timezone.now()
        when_ready.follow_stage(ticket)
        now = stage or ticket.outcome
        transaction.on_commit(partial(log.info, "%s is %s", ticket.name, now, extra={"ticket": ticket.id}))
    ticket.save()


def end_assignment(ticket: Ticket) -> None:
    ticket.live_assignments.update(state=AssignmentState.ENDED, ended_at=timezone.now())


def is_publishing(ticket: Ticket) -> bool:
    return ticket.effects.filter(purpose=Purpose.PUBLICATION, state=Effect.State.PENDING).exists()


def is_reviewable(ticket: Ticket) -> bool:
    pull = ticket.open_pull_request
    return not (ticket.unpublished or is_publishing(ticket) or (pull and pull.is_unfinished))


def _facts(ticket: Ticket) -> StageFacts:
    assignment = ticket.assignments.order_by("id").last()
    state = AssignmentState(assignment.state) if assignment else None
    return StageFacts(
        start_failed=bool(ticket.start_error),
        question_open=bool(ticket.question),
        status=ticket.status,
        reviewable=is_reviewable(ticket),
        assignment=AssignmentState.ENDED if ticket.is_weighing_advice else state,
    )
