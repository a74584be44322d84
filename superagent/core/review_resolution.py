"""Doing the Effect that resolves a review thread. Resolving claims that a fix is out, so the fix is pushed first."""

from superagent.core.effects import outbox
from superagent.core.effects.actions import Resolve
from superagent.core.effects.models import Effect, Purpose
from superagent.core.tickets import locking
from superagent.core.tickets.speech import agent_messages
from superagent.work.lease import Lease


def resolve(effect: Effect, action: Resolve, lease: Lease) -> None:
    assert effect.ticket_id, "only a worker resolves"
    assert effect.trigger, "it names the comment"
    with lease.atomic(), locking.changing(effect.ticket_id) as ticket:
        earlier = ticket.effects.filter(purpose=Purpose.PUBLICATION, id__lt=effect.id)
        if earlier.filter(state=Effect.State.PENDING).exists():
            outbox.postpone(effect, "", at_least_seconds=0)
            return
        last = earlier.order_by("id").last()
        is_out = agent_messages.pushes_after(ticket, effect.trigger).filter(state=Effect.State.SENT).exists()
        if ticket.unpublished or not is_out or (last and last.state != Effect.State.SENT):
            outbox.cancel(Effect.objects.filter(id=effect.id))
            return
    effect.thread.channel().resolve(action.strand)
    with lease.atomic(), locking.changing(effect.ticket_id):
        outbox.mark_sent(effect)
