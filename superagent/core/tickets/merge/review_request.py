"""Asking the requester to review a Ticket's pull request."""

from superagent.core.effects import outbox
from superagent.core.effects.actions import RequestReview
from superagent.core.effects.models import Purpose
from superagent.core.tickets.models import PullRequest, Ticket


def request_review(ticket: Ticket, pull: PullRequest) -> None:
    """Ask the requester for a review, once, unless their name is from another Source and means someone else here."""
    mandate = ticket.mandate
    request = mandate.trigger
    if mandate.is_inferred or request.source_id != mandate.workplace_id or request.actor_id in {"", pull.author_id}:
        return
    action = RequestReview(pull=pull.id, reviewer=request.actor_name)
    outbox.enqueue(action, Purpose.REVIEW_REQUEST, str(pull.id), about=request, ticket_id=ticket.id)
