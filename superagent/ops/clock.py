"""Noticing that the clock has been set back, and ending the waits that were measured while it was ahead."""

import logging
from datetime import timedelta

from django.db.models import F, Q
from django.db.models.functions import Least, Now
from django.utils import timezone

from superagent.core import polling
from superagent.core.effects import outbox
from superagent.core.threads.models import Delivery, Thread
from superagent.core.tickets.models import Ticket
from superagent.ops.models import Sighting
from superagent.work.lease import LEASE
from superagent.work.models import Hold, Work

log = logging.getLogger(__name__)

SLACK = timedelta(seconds=10)  # a smaller step delays nothing by more than that


class ClockWatch:
    """Stored work shows what the database's clock did, even while no role ran. This process sees what its own does."""

    def __init__(self) -> None:
        self._last_seen = timezone.now()

    def look(self) -> None:
        now = timezone.now()
        from_the_future = Q(scheduled_at__gt=Now() + SLACK) | Q(lease_until__gt=Now() + LEASE + SLACK)
        if now < self._last_seen - SLACK or Work.objects.filter(from_the_future).exists():
            log.warning("The clock has been set back, so all delayed work is looked at again now.")
            _bring_times_back()
            _wake_all_work()
        self._last_seen = now


def _bring_times_back() -> None:
    """Make now of each time from which something counts. The times that only record what happened stay."""
    now = timezone.now()
    Thread.objects.filter(stopped_at__gt=now).update(stopped_at=now)
    Ticket.objects.filter(since__gt=now).update(since=now)
    Ticket.objects.filter(advised_at__gt=now).update(advised_at=now)
    Delivery.objects.filter(payload__isnull=False, received_at__gt=now).update(received_at=now)
    Sighting.objects.filter(first_at__gt=now).update(first_at=now)
    Sighting.objects.filter(last_at__gt=now).update(last_at=now)
    Hold.objects.all().delete()  # a service that still wants the wait will ask for it again
    outbox.shorten_waits()
    polling.start_no_later_than(now)


def _wake_all_work() -> None:
    """This comes last, as it removes the signs of the jump. Work that must still wait says so again."""
    Work.objects.update(due_at=Least("due_at", Now()), scheduled_at=Now(), wakes=F("wakes") + 1)
    Work.objects.filter(lease_until__gt=Now() + LEASE).update(lease_until=Now() + LEASE)
