"""Doing Effects: the only place that writes to the outside."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from django.utils import timezone

from policy import versions
from superagent.config.causes import Cause
from superagent.config.redaction import redact
from superagent.config.secret_patterns import masked
from superagent.core import auto_merge, review_resolution
from superagent.core.effects import actions, outbox
from superagent.core.effects.models import Effect, Purpose
from superagent.core.ports.channel import Outgoing
from superagent.core.ports.failures import Gone, OutcomeUnknown, OutsideError, Refused, RetryLater
from superagent.core.ports.forge import Proposal, PullState, pusher
from superagent.core.threads.thread_store import lock_threads, store_thread
from superagent.core.tickets import locking
from superagent.core.tickets.inbox import inputs
from superagent.core.tickets.lifecycle import pull_requests
from superagent.core.tickets.models import Mandate, MandateEnd, PullRequest
from superagent.core.tickets.turn import check_reruns, publication
from superagent.work.lease import Lease
from superagent.work.pause import is_paused
from superagent.work.run import Postponed


def send_next(lease: Lease) -> float | None:
    """Do the Effects of one lane, in order, until one has to wait."""
    while effect := outbox.next_in_lane(lease.key):
        if is_paused():
            return 0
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
    if effect.purpose == Purpose.PUBLICATION and _record_if_ended(effect, lease):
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
            mandate = _mandate(effect)
            pusher().push(mandate.pk, mandate.forge().remote(pushing=True), branch=action.branch, sha=action.sha)
        case actions.Propose():
            _propose(effect, action, lease)
            return
    with _thread_locked(effect, lease):
        outbox.mark_sent(effect)


def _say(effect: Effect, action: actions.Say, lease: Lease) -> None:
    """A message is the one action that is not safe to repeat, so every attempt but the first looks before it sends."""
    channel, answers = effect.thread.channel(), effect.trigger.handle if effect.trigger else ""
    message = replace(_outgoing(effect, action.text), strand=action.strand, answers=answers, asks=action.asks)
    url = channel.find(message, since=effect.created_at) if effect.attempts > 1 else None
    if url is None:
        with _thread_locked(effect, lease):
            if not outbox.delay_retry(effect, channel.timeout_seconds):
                return
        url = channel.send(message)
    with _thread_locked(effect, lease):
        outbox.mark_sent(effect, url)


def _propose(effect: Effect, action: actions.Propose, lease: Lease) -> None:
    mandate = _mandate(effect)
    body = _outgoing(effect, action.body)
    title = masked(redact(action.title))
    forge = mandate.forge()
    proposal = Proposal(action.branch, action.base, title, body, action.draft, is_retry=effect.attempts > 1)
    facts = forge.pull_request(action.existing) if action.existing else forge.propose(proposal)
    with lease.atomic():
        thread = locking.lock_thread(store_thread(mandate.workplace, facts.thread).id, tickets=[mandate.pk])
        with locking.changing(mandate.pk) as ticket:
            outbox.mark_sent(effect, facts.thread.url)
            pull_requests.record_published(ticket, thread, facts, versions.current().policy)


def _record_if_ended(effect: Effect, lease: Lease) -> bool:
    """Record it if the Ticket's pull request was merged or closed, and return whether it was.

    The event that says so may be late or lost, and publishing would then open a second pull request.
    """
    own = PullRequest.objects.filter(ticket=effect.ticket_id, state=PullState.OPEN, opened_by_agent=True)
    if not (pull := own.select_related("thread").first()):
        return False
    try:
        facts = _mandate(effect).forge().pull_request(pull.thread.key)
    except (Gone, Refused):
        return False  # the write will fail too, and that failure is the one to report
    if facts.state is PullState.OPEN:
        return False
    with lease.atomic(), locking.changing(pull.ticket_id) as ticket:
        pull.refresh_from_db()
        pull_requests.record_state(ticket, pull, facts, versions.current().policy)
    return True


def _request_review(effect: Effect, action: actions.RequestReview) -> None:
    pull = PullRequest.objects.select_related("thread").get(id=action.pull)
    with suppress(Gone, Refused):  # only a collaborator can be asked, and the requester gets the result anyway
        forge = _mandate(effect).forge()
        if effect.attempts == 1 or not forge.has_reviewer(pull.thread.key, action.reviewer):
            forge.request_review(pull.thread.key, action.reviewer)


def _handle_failure(effect: Effect, lease: Lease, error: OutsideError) -> None:
    reason = Cause(error).cleaned(redact)
    if isinstance(error, RetryLater | OutcomeUnknown) and not outbox.is_too_old(effect):
        at_least = (error.seconds or 0) if isinstance(error, RetryLater) else _seconds_to_wait(effect)
        with _thread_locked(effect, lease):
            seconds = outbox.postpone(effect, reason, at_least_seconds=at_least)
        raise Postponed(reason, seconds) from error
    if not effect.ticket_id or effect.purpose in {Purpose.MERGE, Purpose.REVIEW_REQUEST}:  # the worker is not told
        with _thread_locked(effect, lease):
            outbox.mark_failed(effect, reason)
        return
    with lease.atomic(), locking.changing(effect.ticket_id) as ticket:
        if outbox.mark_failed(effect, reason):
            inputs.leave_note(ticket, f"Your {effect.purpose} could not be sent: {reason}")
            if effect.purpose == Purpose.PUBLICATION:
                publication.record_failure(ticket, effect, reason)


def _mandate(effect: Effect) -> Mandate:
    return Mandate.objects.select_related("workplace").get(pk=effect.ticket_id)


def _outgoing(effect: Effect, text: str) -> Outgoing:
    thread = effect.thread
    people = set(thread.triggers.values_list("actor_name", flat=True).distinct())
    if opening := thread.facts.opening:
        people.add(opening.actor.name)
    return Outgoing(text=masked(redact(text)), key=effect.key.hex, may_mention=frozenset(people))
