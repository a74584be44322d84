"""What becomes of a delivery. Whatever these return has been committed."""

from django.db import transaction

from policy import versions
from policy.gate import Addressing, Admission
from superagent.core.ports import Event
from superagent.core.threads.models import Candidate, Delivery, Source, Thread
from superagent.core.threads.record import lock_or_create_thread, store_trigger
from superagent.core.tickets import inputs, state
from superagent.work.wake import wake


def receive(delivery: Delivery, source: Source, event: Event) -> Delivery:
    """Store a Trigger once and fan it out; a repeat changes nothing."""
    if not _is_wanted(source, event):
        return record(delivery, Delivery.Outcome.FILTERED, "the message does not address the agent")
    with transaction.atomic():
        thread = lock_or_create_thread(source, event.thread)
        candidate = store_trigger(source, thread, event)
        if not candidate:
            return record(delivery, Delivery.Outcome.DUPLICATE, "this message is already stored")
        if tickets := inputs.listening_to(thread):
            inputs.deliver(candidate, thread, tickets, versions.current().policy)
            for ticket in tickets:
                state.save(ticket)
        if candidate.state == Candidate.State.WAITING:
            wake("eval", thread.id)
        return record(delivery, Delivery.Outcome.STORED)


@transaction.atomic
def defer(delivery: Delivery, source: Source, reason: str, payload: bytes) -> Delivery:
    """Keep a payload that the Source can translate only once it has connected."""
    wake("connect", source.name)
    return record(delivery, Delivery.Outcome.STORED, reason, keep=payload)


def record(delivery: Delivery, outcome: Delivery.Outcome, reason: str = "", *, keep: bytes | None = None) -> Delivery:
    """Note the outcome, with the whole payload if it still has to be translated."""
    delivery.outcome, delivery.reason, delivery.payload = outcome, reason, keep
    delivery.save()
    return delivery


def _is_wanted(source: Source, event: Event) -> bool:
    if event.addressing is not Addressing.NONE or source.port.receives_all(source.name, event.scope):
        return True
    thread = Thread.objects.filter(source=source, key=event.thread.key).first()
    if not thread:
        return False
    # What is written while a request is being routed belongs to the Ticket that may come of it.
    being_routed = thread.candidates.filter(state=Candidate.State.WAITING, admission=Admission.EXPLICIT)
    return being_routed.exists() or state.has_ticket(thread)
