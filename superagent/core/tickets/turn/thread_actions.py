"""What a worker may do in its Threads. Each operation commits only while the turn's lease holds, or raises Declined."""

from superagent.config.redaction import redact
from superagent.core.tickets import locking
from superagent.core.tickets.inbox import ownership
from superagent.core.tickets.lifecycle import subscriptions
from superagent.core.tickets.models import Input, Ticket
from superagent.core.tickets.speech import agent_messages
from superagent.core.tickets.turn import thread_reads
from superagent.core.tickets.turn.turns import holding
from superagent.work.lease import Lease


def acknowledge(lease: Lease, text: str) -> None:
    text = redact(text)
    with holding(lease) as ticket:
        agent_messages.acknowledge(ticket, text)


def reply(lease: Lease, text: str, trigger_id: int | None = None) -> None:
    text = redact(text)
    with holding(lease) as ticket:
        agent_messages.answer(ticket, _answerable(ticket, trigger_id), text)


def resolve_review_thread(lease: Lease, trigger_id: int) -> None:
    with holding(lease) as ticket:
        agent_messages.resolve(ticket, _answerable(ticket, trigger_id))


def hand_back(lease: Lease, reason: str, trigger_id: int | None = None) -> None:
    with holding(lease) as ticket:
        if trigger_id and ticket.inputs.filter(trigger__pk=trigger_id, state=Input.State.HANDED_BACK).exists():
            return
        ownership.hand_back(ticket, ownership.owned_message(ticket, trigger_id), reason)


def follow(lease: Lease, reference: str) -> None:
    """Follow a Thread for context. This reads the Channel first, so it raises the Channel's errors too."""
    ticket_id = int(lease.key)
    source, key = thread_reads.locate(Ticket.objects.get(id=ticket_id), reference)
    facts = source.port.channel(source.name, key).describe()
    with lease.atomic():
        thread, _ = locking.lock_or_start_thread(source, facts, tickets=[ticket_id])
        with locking.changing(ticket_id) as ticket:
            subscriptions.follow(ticket, thread)


def unfollow(lease: Lease, reference: str, reason: str) -> None:
    """Stop hearing a Thread. What the Ticket owns there stays its own, and a stop there still reaches it."""
    reason = redact(reason)
    with holding(lease) as ticket:
        subscription = thread_reads.subscription_to(ticket, reference)
        subscription.unfollowed = reason
        subscription.save(update_fields=["unfollowed"])


def _answerable(ticket: Ticket, trigger_id: int | None) -> Input:
    """Returns a message that the Ticket owns, or an automated reviewer's inline comment in one of its own Threads."""
    own = ticket.subscriptions.filter(own=True).values("thread")
    inline = ticket.inputs.filter(state=Input.State.READ, trigger__thread__in=own).exclude(trigger__strand="")
    named = inline.exclude(party="").filter(trigger__pk=trigger_id).first() if trigger_id else None
    return named or ownership.owned_message(ticket, trigger_id)
