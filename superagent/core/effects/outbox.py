"""An Effect's life: stored once, attempted in order, and ended as sent, cancelled or failed."""

import logging
from datetime import timedelta
from itertools import count

from django.db.models import F, QuerySet
from django.utils import timezone

from superagent.core.effects import keys
from superagent.core.effects.actions import EffectAction
from superagent.core.effects.models import Effect, Purpose
from superagent.core.threads.models import Thread, Trigger
from superagent.work.wake import wake

log = logging.getLogger(__name__)

FIRST_RETRY_SECONDS = 5
LONGEST_RETRY_SECONDS = 300
GIVE_UP_AFTER = timedelta(days=1)
FEWEST_ATTEMPTS = 20  # a day has more, even if each meets a rate limit of an hour
LONGEST_CALL_SECONDS = 30

_pending = Effect.objects.filter(state=Effect.State.PENDING)
# Resolutions and review requests have lanes of their own, where their trouble holds up neither a push nor a result.
_LANE_ENDS = {
    Purpose.PUBLICATION: "forge",
    Purpose.EVIDENCE: "forge",
    Purpose.RESOLUTION: "reviews",
    Purpose.REVIEW_REQUEST: "reviewers",
}


def forge_lane(ticket_id: int) -> str:
    """Returns the lane of a Ticket's publications. Auto-merge Effects share it, so that neither overtakes the other."""
    return f"ticket {ticket_id} to forge"


def enqueue(
    action: EffectAction,
    purpose: Purpose,
    allowance: str,
    *,
    about: Trigger,
    ticket_id: int | None = None,
    hold_seconds: float = 0,
    lane: str = "",
    variant: str = "",
) -> bool:
    """Store an Effect for the Trigger's Thread. Returns False, and stores nothing, if its allowance is spent.

    `variant` tells apart what Effects of one purpose say, like a result's status, and must hold no row's id.
    """
    taken = set(about.effects.values_list("key", flat=True))
    candidates = (keys.key_for(about, f"{purpose}:{variant}:{number}") for number in count())
    key = next(each for each in candidates if each not in taken)
    place = _LANE_ENDS.get(purpose, f"thread {about.thread_id}")
    lane = lane or (f"ticket {ticket_id} to {place}" if ticket_id else f"host to {place}")
    not_before = timezone.now() + timedelta(seconds=hold_seconds)
    fields = {"thread_id": about.thread_id, "trigger": about, "ticket_id": ticket_id, "not_before": not_before}
    return _store_once(action, purpose, allowance, lane, key=key, **fields)


def enqueue_notice(action: EffectAction, *, thread: Thread, cause: str) -> None:
    """Store a notice of the host's that answers no message, once per Thread and cause."""
    _store_once(action, Purpose.NOTICE, f"{thread.id}:{cause}", f"host to thread {thread.id}", thread=thread)


def enqueue_in(thread_id: int, action: EffectAction, purpose: Purpose, allowance: str, *, ticket_id: int) -> None:
    """Store a Ticket's Effect that answers no message."""
    lane = f"ticket {ticket_id} to thread {thread_id}"
    _store_once(action, purpose, allowance, lane, thread_id=thread_id, ticket_id=ticket_id)


def _store_once(action: EffectAction, purpose: Purpose, allowance: str, lane: str, **fields: object) -> bool:
    fields |= {"lane": lane, "purpose": purpose, "payload": action.model_dump(mode="json")}
    _, created = Effect.objects.get_or_create(allowance=f"{purpose}:{allowance}", defaults=fields)
    if created:
        wake("send", lane)
    return created


def next_in_lane(lane: str) -> Effect | None:
    """Returns the lane's next Effect. Later Effects pass one that is only held back, but not one awaiting a retry."""
    held: list[Effect] = []
    for effect in _pending.filter(lane=lane).select_related("thread__source").order_by("id"):
        if effect.attempts or effect.not_before <= timezone.now():
            return min([*held, effect], key=lambda each: each.not_before)
        held.append(effect)
    return min(held, key=lambda each: each.not_before, default=None)


def begin_attempt(effect: Effect) -> bool:
    """Record an attempt before its call, so that a crash cannot hide it. Returns False if the Effect has ended."""
    effect.attempts += 1
    effect.first_attempt_at = effect.first_attempt_at or timezone.now()
    row = _pending.filter(id=effect.id)
    return bool(row.update(attempts=F("attempts") + 1, first_attempt_at=effect.first_attempt_at))


def delay_retry(effect: Effect, timeout_seconds: float) -> bool:
    """Keep a retry from starting while the coming call may be under way. Returns False if the Effect has ended."""
    effect.not_before = timezone.now() + timedelta(seconds=timeout_seconds)
    return bool(_pending.filter(id=effect.id).update(not_before=effect.not_before))


def is_too_old(effect: Effect) -> bool:
    """Returns whether to give up. That takes attempts as well as time, as a pause or the clock can skip a day."""
    age = timezone.now() - (effect.first_attempt_at or timezone.now())
    return age > GIVE_UP_AFTER and effect.attempts >= FEWEST_ATTEMPTS


def shorten_waits() -> None:
    """After the clock was set back, let no Effect wait for longer than a call that may be under way."""
    now = timezone.now()
    call_ended = now + timedelta(seconds=LONGEST_CALL_SECONDS)
    _pending.filter(attempts=0, not_before__gt=now).update(not_before=now)
    _pending.filter(not_before__gt=call_ended).update(not_before=call_ended)
    _pending.filter(first_attempt_at__gt=now).update(first_attempt_at=now)


def postpone(effect: Effect, error: str, *, at_least_seconds: float) -> float:
    """Schedule the next attempt, with a growing delay. Returns the seconds until then."""
    backoff = min(FIRST_RETRY_SECONDS * 2.0 ** min(effect.attempts - 1, 10), LONGEST_RETRY_SECONDS)
    seconds = max(backoff, at_least_seconds)
    _pending.filter(id=effect.id).update(error=error, not_before=timezone.now() + timedelta(seconds=seconds))
    return seconds


def mark_sent(effect: Effect, url: str = "") -> None:
    Effect.objects.filter(id=effect.id).update(state=Effect.State.SENT, url=url, error="", ended_at=timezone.now())
    log.info("Sent: %s %s", effect.purpose, url, extra={"ticket": effect.ticket_id})


def mark_failed(effect: Effect, error: str) -> bool:
    """Returns False, and changes nothing, if the Effect was cancelled meanwhile."""
    return bool(_pending.filter(id=effect.id).update(state=Effect.State.FAILED, error=error, ended_at=timezone.now()))


def cancel(effects: QuerySet[Effect]) -> None:
    effects.filter(state=Effect.State.PENDING).update(state=Effect.State.CANCELLED, ended_at=timezone.now())
