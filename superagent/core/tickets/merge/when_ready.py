"""What follows on the Forge when a locked Ticket becomes ready, or stops being so."""

from superagent.core.effects import outbox
from superagent.core.effects.actions import EnableMerge, WithdrawMerge
from superagent.core.effects.models import Effect, Purpose
from superagent.core.ports.forge import PullState
from superagent.core.tickets.merge.review_request import request_review
from superagent.core.tickets.models import PullRequest, Ticket
from superagent.core.tickets.stage import Stage


def follow_stage(ticket: Ticket) -> None:
    """Queue the review request, and enable or withdraw auto-merge, as the Ticket's stage calls for. Safe to repeat."""
    for pull in PullRequest.objects.filter(ticket=ticket, state=PullState.OPEN):
        if ticket.stage == Stage.REVIEW:
            request_review(ticket, pull)
        _update_auto_merge(ticket, pull)


def _update_auto_merge(ticket: Ticket, pull: PullRequest) -> None:
    """Enable or withdraw auto-merge once per change of grounds, so that a refusal is not repeated at every poll."""
    grounds = pull.grounds if ticket.stage == Stage.REVIEW else ""
    if grounds == pull.grounds_acted_on:
        return
    pull.grounds_acted_on = grounds
    pull.save(update_fields=["grounds_acted_on"])
    lane = outbox.forge_lane(ticket.id)
    earlier = Effect.objects.filter(purpose=Purpose.MERGE, thread=ticket.mandate.trigger.thread_id, lane=lane)
    outbox.cancel(earlier.filter(ticket_id=ticket.id))
    if grounds:  # the new try says whether a person is still needed
        earlier.filter(ticket_id=ticket.id, state=Effect.State.FAILED).update(dismissed=True)
    if grounds or pull.auto_merge:
        action = EnableMerge(pull=pull.id, sha=pull.head_sha) if grounds else WithdrawMerge(pull=pull.id)
        allowance = f"{pull.id}:{earlier.count()}"
        ticket_id = ticket.id if grounds else None  # a withdrawal needs no Mandate
        outbox.enqueue(action, Purpose.MERGE, allowance, about=ticket.mandate.trigger, ticket_id=ticket_id, lane=lane)
