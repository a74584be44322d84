"""Polling each Source for what its webhooks did not bring. Only this module moves a read position."""

from datetime import datetime

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from superagent.core import intake
from superagent.core.lessons import message_changes
from superagent.core.ports.events import Event
from superagent.core.ports.failures import OutsideError
from superagent.core.ports.forge import PullState
from superagent.core.threads.models import Position, Source, Thread
from superagent.core.threads.too_old import STALE_AFTER
from superagent.core.tickets.models import PullRequest
from superagent.work.lease import Lease
from superagent.work.models import Priority
from superagent.work.run import Postponed, seconds_until_retry
from superagent.work.wake import cancel, wake

FIRST_RETRY_SECONDS = 60


def schedule(source: Source) -> None:
    """Match polling to the settings. A Source that is new, back on, or given another stream starts from now."""
    polling = source.port.polling(source.name) if source.enabled else None
    stale = Position.objects.filter(source=source)
    (stale.exclude(stream=polling.stream) if polling else stale).delete()
    if polling:
        now = timezone.now()
        fresh = {"stream": polling.stream, "started_at": now}
        position, _ = Position.objects.get_or_create(source=source, defaults=fresh)
        # Webhooks may have done everything for months, and what they missed that long ago would start nothing.
        started_at = position.started_at if position.seconds else max(position.started_at, now - STALE_AFTER)
        Position.objects.filter(source=source).update(seconds=polling.seconds, started_at=started_at)
    if polling and polling.seconds:
        wake("poll", source.name)
    else:
        cancel("poll", source.name)


def start_no_later_than(now: datetime) -> None:
    """A Source that was added while the clock was ahead starts from now."""
    Position.objects.filter(started_at__gt=now).update(started_at=now, cursor="")


@transaction.atomic
def catch_up(source: str | None = None) -> None:
    """Poll the named Source now, or every polled Source, after a time in which events may have been missed."""
    polled = Position.objects.filter(seconds__gt=0).order_by("source")
    for position in polled.filter(source=source) if source else polled:
        wake("poll", position.source_id)


def poll_source(lease: Lease) -> float | None:
    """Run one poll. Each event is stored only once, so a poll that dies before the position moves is repeated."""
    position = Position.objects.select_related("source").filter(source=lease.key, seconds__gt=0).first()
    if not position:
        return None
    source = position.source
    polling = source.port.polling(source.name)
    seconds = polling.seconds if polling else position.seconds  # an upgrade may have changed the default
    # Where polls are rare, one that failed must not wait for the next.
    retry_seconds = seconds_until_retry(lease.work.failures, seconds, first=FIRST_RETRY_SECONDS)
    try:
        polled = source.port.poll(source.name, position.started_at, position.cursor)
    except OutsideError as error:
        raise Postponed(error, error.seconds or retry_seconds) from error
    with lease.atomic():
        message_changes.schedule(source.name)  # no poll shows a deletion
        if seconds != position.seconds:
            Position.objects.filter(source=source, seconds=position.seconds).update(seconds=seconds)
        if polled.cursor != position.cursor:
            Position.objects.filter(source=source, started_at=position.started_at).update(cursor=polled.cursor)
    for pull in watched_pull_requests(source).order_by("id").values_list("id", flat=True):
        with lease.atomic():
            wake("reread", pull, Priority.LAUNCH)  # a low priority, so that no message waits for dozens
    if polled.failure:
        raise Postponed(polled.failure, polled.failure.seconds or retry_seconds)
    return seconds


def watched_pull_requests(source: Source) -> QuerySet[PullRequest]:
    """Returns the Source's pull requests that are read again at every poll."""
    return PullRequest.objects.filter(thread__source=source, state=PullState.OPEN, ticket__outcome="")


def is_wanted(source: Source, event: Event) -> bool:
    """Returns whether to store a polled event. Talk from before anyone asked is no follow-up, even if seen late."""
    if not intake.is_wanted(source, event):
        return False
    if event.is_edit or event.is_addressed or source.port.receives_all(source.name, event.scope):
        return True
    thread, at = Thread.objects.get(source=source, key=event.thread.key), event.message.at
    earlier = Q(happened_at__lt=at) | Q(happened_at=at, sequence__lt=event.sequence)
    return thread.subscriptions.filter(request=None).exists() or thread.triggers.filter(earlier).exists()
