"""Ending a Ticket, and withdrawing or revoking its Mandate."""

from django.db.models import Q, QuerySet
from django.utils import timezone

from superagent.core.causes import WorkCause
from superagent.core.effects import outbox
from superagent.core.effects.models import Effect
from superagent.core.threads.models import Candidate, Thread, Trigger
from superagent.core.tickets import state
from superagent.core.tickets.inbox import ownership
from superagent.core.tickets.models import HELD, Input, MandateEnd, Subscription, Ticket
from superagent.core.tickets.speech import agent_messages, awaited_replies
from superagent.work.wake import cancel


def end(ticket: Ticket, outcome: Ticket.Outcome) -> None:
    """End a locked Ticket. Messages that its worker never read, or that are still owed, go back to the gate."""
    _close(ticket, outcome)
    ownership.reconsider(ownership.let_go(_not_dealt_with(ticket), Input.State.RELEASED))
    awaited_replies.close(ticket.inputs.filter(state=Input.State.READ))


def halt(ticket: Ticket) -> None:
    """Kill the Ticket's turn, which can commit nothing afterwards."""
    state.end_assignment(ticket)
    cancel("turn", ticket.id)


def is_stoppable(ticket: Ticket) -> bool:
    """Returns whether a stop would change anything. A Ticket that has ended may still have something to send."""
    return ticket.mandate.is_active and (ticket.is_open or ticket.effects.filter(state=Effect.State.PENDING).exists())


def stop(ticket: Ticket, *, by: str, message: Trigger | None = None) -> None:
    """Withdraw the Mandate for good. This settles all that was asked of the Ticket, up to the stop's message."""
    reason = WorkCause.STOPPED_BY(by=by)
    MandateEnd.objects.create(mandate=ticket.mandate, status=MandateEnd.Status.WITHDRAWN, reason=reason)
    halt(ticket)
    _cancel_effects(ticket)
    _close(ticket, Ticket.Outcome.MERGED if ticket.is_merged else Ticket.Outcome.STOPPED)
    _cover_other_threads(ticket, message)
    if message:
        later = [each.id for each in _not_dealt_with(ticket) if each.trigger and _is_after(each.trigger, message)]
        ownership.reconsider(ownership.let_go(ticket.inputs.filter(id__in=later), Input.State.RELEASED))
    covered = ownership.let_go(ticket.inputs.filter(state__in=HELD), Input.State.RELEASED)
    awaited_replies.settle(covered)
    covered.update(state=Candidate.State.DECIDED, may_stop=False)


def revoke(ticket: Ticket, reason: str) -> None:
    """Record that the Policy no longer backs an ended Ticket's Mandate, and cancel what the Ticket has yet to send."""
    MandateEnd.objects.create(mandate=ticket.mandate, status=MandateEnd.Status.REVOKED, reason=reason)
    _cancel_effects(ticket)


def _cancel_effects(ticket: Ticket) -> None:
    awaited_replies.owe_again(ticket.effects.filter(state=Effect.State.PENDING))
    outbox.cancel(ticket.effects)


def _cover_other_threads(ticket: Ticket, message: Trigger | None) -> None:
    """Mark the Ticket's unshared Threads as stopped, so that an earlier request on its way cannot restart the work."""
    # A Source's clock may count whole seconds, and what is written in the second of the stop may be after it.
    at = (message.happened_at if message else timezone.now()).replace(microsecond=0)
    own = Thread.objects.filter(id__in=ticket.subscriptions.filter(own=True).values("thread"))
    shared = Subscription.objects.filter(own=True, ticket__outcome="", thread__in=own).exclude(ticket=ticket)
    for thread in own.exclude(id__in=shared.values("thread")).exclude(id__in=[message.thread_id] if message else []):
        if not message or message.source_id != thread.source_id:
            thread.stopped_at = max(at, thread.stopped_at or at)
        elif not thread.has_stopped(message):
            thread.stop = message
        thread.save(update_fields=["stop", "stopped_at"])


def _close(ticket: Ticket, outcome: Ticket.Outcome) -> None:
    ticket.outcome, ticket.question, ticket.start_error = outcome, "", ""
    agent_messages.withdraw_acknowledgements(ticket)
    cancel("verify", ticket.id)


def _not_dealt_with(ticket: Ticket) -> QuerySet[Input]:
    """Returns the unread or still owed messages, but for the Mandate's own request, which has had its Ticket."""
    owed = awaited_replies.owed(ticket.inputs.filter(state=Input.State.READ, owned=True))
    pending = ticket.inputs.filter(Q(state=Input.State.UNREAD, kind=Input.Kind.MESSAGE) | Q(id__in=owed))
    return pending.exclude(trigger=ticket.mandate.trigger_id).select_related("trigger")


def _is_after(trigger: Trigger, stop: Trigger) -> bool:
    if trigger.source_id == stop.source_id:
        return trigger.order > stop.order
    return trigger.happened_at > stop.happened_at
