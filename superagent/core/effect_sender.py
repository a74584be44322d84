"""Doing Effects: the only place that writes to the outside."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from django.utils import timezone

from superagent.config.causes import Cause
from superagent.config.redaction import redact
from superagent.core import auto_merge, publication_sender, review_resolution
from superagent.core.effects import actions, keys, outbox
from superagent.core.effects.models import Effect, Purpose
from superagent.core.effects.outgoing import outgoing
from superagent.core.ports.failures import Gone, OutcomeUnknown, OutsideError, Refused, RetryLater
from superagent.core.ports.forge import KeptBack
from superagent.core.ports.review import ReviewSender
from superagent.core.threads.thread_store import lock_threads
from superagent.core.tickets import locking
from superagent.core.tickets.inbox import inputs
from superagent.core.tickets.models import Mandate, MandateEnd, PullRequest
from superagent.core.tickets.turn import check_reruns, publication
from superagent.work.lease import Lease
from superagent.work.pause import is_paused
from superagent.work.queues import Queue
from superagent.work.run import Postponed

# A push may wait minutes for a fetch, so pushes leave half of the queue's threads to reactions and answers.
_pushes = threading.BoundedSemaphore(Queue.SHORT.width // 2)
SECONDS_BEHIND_OTHER_PUSHES = 1
_NOT_THE_WORKERS = {Purpose.MERGE, Purpose.REVIEW_REQUEST, Purpose.EVIDENCE}  # so it is not told if they fail


def send_next(lease: Lease) -> float | None:
    """Do the Effects of one lane, in order, until one has to wait."""
    if lease.may_overlap and (effect := outbox.next_in_lane(lease.key)) and effect.attempts:
        with _thread_locked(effect, lease):
            outbox.delay_retry(effect, max(outbox.LONGEST_CALL_SECONDS, _seconds_to_wait(effect)))
    while effect := outbox.next_in_lane(lease.key):
        if is_paused():
            return 0
        if (wait := _seconds_to_wait(effect)) > 0:
            return wait
        if (is_push := isinstance(effect.action, actions.Push)) and not _pushes.acquire(blocking=False):
            return SECONDS_BEHIND_OTHER_PUSHES
        try:
            if _begin(effect, lease):
                _perform(effect, lease)
        except OutsideError as error:
            _handle_failure(effect, lease, error)
        finally:
            if is_push:
                _pushes.release()
    return None


def _seconds_to_wait(effect: Effect) -> float:
    return (effect.not_before - timezone.now()).total_seconds()


@contextmanager
def _thread_locked(effect: Effect, lease: Lease) -> Iterator[None]:
    """Lock the Effect's Thread first: whoever cancels Effects holds that Thread, and may hold the lane's work row."""
    with lease.atomic():
        lock_threads([effect.thread_id])
        yield


def _begin(effect: Effect, lease: Lease) -> bool:
    with _thread_locked(effect, lease):
        if effect.ticket_id and MandateEnd.objects.filter(mandate_id=effect.ticket_id).exists():
            outbox.cancel(Effect.objects.filter(id=effect.id))
        return outbox.begin_attempt(effect)


def _perform(effect: Effect, lease: Lease) -> None:
    if effect.purpose == Purpose.PUBLICATION and publication_sender.record_if_ended(effect, lease):
        return
    match action := effect.action:
        case actions.Say():
            _say(effect, action, lease)
            return
        case actions.Resolve():
            review_resolution.resolve(effect, action, lease)
            return
        case actions.RerunCheck():
            check_reruns.rerun(effect, action, lease)
            return
        case actions.React():
            effect.thread.channel().react(action.handle, action.reaction)
        case actions.RequestReview():
            _request_review(effect, action)
        case actions.EnableMerge() | actions.WithdrawMerge():
            auto_merge.change(effect, action, lease)
        case actions.Push():
            auto_merge.withdraw(lease, ticket=effect.ticket_id)
            publication_sender.push(effect, action, lease)
        case actions.Propose() | actions.ShowEvidence():
            publication_sender.write(effect, action, lease)
            return
    with _thread_locked(effect, lease):
        outbox.mark_sent(effect)


def _say(effect: Effect, action: actions.Say, lease: Lease) -> None:
    """A message is the one action that is not safe to repeat, so it is looked for first if it may be out."""
    channel: ReviewSender = effect.thread.channel()
    if action.review:
        channel = _mandate(effect).forge().review_sender(effect.thread.key, action.review)
    answers = effect.trigger.handle if effect.trigger else ""
    text = outgoing(effect, action.text, section=action.section)
    message = replace(text, strand=action.strand, answers=answers, asks=action.asks)
    url = channel.find(message, since=since) if (since := keys.look_since(effect)) else None
    if url is None:
        with _thread_locked(effect, lease):
            if not outbox.delay_retry(effect, channel.timeout_seconds):
                return
        url = channel.send(message)
    with _thread_locked(effect, lease):
        outbox.mark_sent(effect, url)


def _request_review(effect: Effect, action: actions.RequestReview) -> None:
    pull = PullRequest.objects.select_related("thread").get(id=action.pull)
    with suppress(Gone, Refused):  # only a collaborator can be asked, and the requester gets the result anyway
        forge = _mandate(effect).forge()
        if not keys.look_since(effect) or not forge.has_reviewer(pull.thread.key, action.reviewer):
            forge.request_review(pull.thread.key, action.reviewer)


def _handle_failure(effect: Effect, lease: Lease, error: OutsideError) -> None:
    reason = Cause(error).cleaned(redact)
    if isinstance(error, RetryLater | OutcomeUnknown) and not outbox.is_too_old(effect):
        at_least = (error.seconds or 0) if isinstance(error, RetryLater) else _seconds_to_wait(effect)
        with _thread_locked(effect, lease):
            seconds = outbox.postpone(effect, reason, at_least_seconds=at_least)
        raise Postponed(reason, seconds) from error
    if not effect.ticket_id or effect.purpose in _NOT_THE_WORKERS:
        with _thread_locked(effect, lease):
            outbox.mark_failed(effect, reason)
        return
    with lease.atomic(), locking.changing(effect.ticket_id) as ticket:
        if not outbox.mark_failed(effect, reason):
            return
        if effect.purpose == Purpose.PUBLICATION:
            publication.record_failure(
                ticket, effect, reason, remedy=error.remedy if isinstance(error, KeptBack) else ""
            )
        else:
            inputs.leave_note(ticket, f"Your {effect.purpose} could not be sent: {reason}")


def _mandate(effect: Effect) -> Mandate:
    return Mandate.objects.select_related("workplace").get(pk=effect.ticket_id)
