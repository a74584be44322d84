"""Doing Effects: the only place that writes to the outside."""

from django.utils import timezone

from superagent.config.redaction import redact
from superagent.core import ports
from superagent.core.effects import outbox
from superagent.core.effects.actions import Propose, Push, React, Say
from superagent.core.effects.models import Effect, Purpose
from superagent.core.ports import Message, OutcomeUnknown, Outgoing, OutsideError, Proposal, RetryLater
from superagent.core.threads.record import lock_or_create_thread, lock_threads
from superagent.core.tickets import inputs, publishing, state
from superagent.core.tickets.models import Mandate, MandateEnd
from superagent.work.lease import Lease
from superagent.work.run import Postponed


def send_next(lease: Lease) -> float | None:
    """Do the Effects of one lane, in order, until one has to wait."""
    while effect := outbox.next_in(lease.key):
        if (wait := _seconds_to_wait(effect)) > 0:
            return wait
        try:
            if _begin(effect, lease):
                _perform(effect, lease)
        except OutsideError as error:
            _handle_failure(effect, lease, error)
    return None


def _seconds_to_wait(effect: Effect) -> float:
    return (effect.not_before - timezone.now()).total_seconds()


def _begin(effect: Effect, lease: Lease) -> bool:
    with lease.atomic():
        if effect.ticket_id and MandateEnd.objects.filter(mandate_id=effect.ticket_id).exists():
            outbox.cancel(Effect.objects.filter(id=effect.id))
        return outbox.begin_attempt(effect)


def _perform(effect: Effect, lease: Lease) -> None:
    url = ""
    match action := effect.action:
        case Say():
            url = _say(effect, action, lease)
        case React():
            effect.thread.channel().react(action.handle, action.reaction)
        case Push():
            mandate = _mandate(effect)
            ports.pusher().push(mandate.pk, mandate.forge().remote(), branch=action.branch, sha=action.sha)
        case Propose():
            _propose(effect, action, lease)
            return
    with lease.atomic():
        outbox.mark_sent(effect, url)


def _say(effect: Effect, action: Say, lease: Lease) -> str:
    """A message is the one action that is not safe to repeat, so every attempt but the first looks before it sends."""
    channel, message = effect.thread.channel(), _outgoing(effect, action.text)
    if effect.attempts > 1 and (url := channel.find(message, since=effect.created_at)):
        return url
    with lease.atomic():
        outbox.wait_out(effect, channel.timeout_seconds)
    return channel.send(message)


def _propose(effect: Effect, action: Propose, lease: Lease) -> None:
    mandate = _mandate(effect)
    body = _outgoing(effect, action.body)
    facts = mandate.forge().propose(Proposal(action.branch, action.base, redact(action.title), body, action.draft))
    with lease.atomic():
        lock_threads([mandate.ticket.thread_id])  # older than the pull request's, so it comes first
        thread = lock_or_create_thread(mandate.workplace, facts.thread)
        with state.changing(mandate.pk) as ticket:
            outbox.mark_sent(effect, facts.thread.url)
            publishing.record_pull_request(ticket, thread, facts)


def _handle_failure(effect: Effect, lease: Lease, error: OutsideError) -> None:
    reason = redact(str(error))
    if isinstance(error, RetryLater | OutcomeUnknown) and not outbox.is_too_old(effect):
        at_least = (error.seconds or 0) if isinstance(error, RetryLater) else _seconds_to_wait(effect)
        with lease.atomic():
            seconds = outbox.postpone(effect, reason, at_least_seconds=at_least)
        raise Postponed(reason, seconds) from error
    with lease.atomic():
        if not effect.ticket_id:
            outbox.mark_failed(effect, reason)
            return
        with state.changing(effect.ticket_id) as ticket:
            outbox.mark_failed(effect, reason)
            inputs.leave_note(ticket, f"Your {effect.purpose} could not be sent: {reason}")
            if effect.purpose == Purpose.PUBLICATION:
                publishing.record_failure(ticket, effect, reason)


def _mandate(effect: Effect) -> Mandate:
    return Mandate.objects.select_related("workplace", "ticket").get(pk=effect.ticket_id)


def _outgoing(effect: Effect, text: str) -> Outgoing:
    thread = effect.thread
    people = set(thread.triggers.values_list("actor_name", flat=True).distinct())
    if thread.opening:
        people.add(Message.model_validate(thread.opening).actor.name)
    return Outgoing(text=redact(text), key=effect.key.hex, may_mention=frozenset(people))
