"""How stored work gets through a time when the database is locked, full, read-only or down."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import Error, InterfaceError, OperationalError, connection
from django.db.models import F
from django.db.models.functions import Now

from superagent.database_errors import is_outage, is_read_only
from superagent.work.lease import Lease, stopping
from superagent.work.models import Work
from superagent.work.queues import Queue

log = logging.getLogger(__name__)

MOST_EXCUSED = 10  # failures in a row, such as deadlocks; an error that comes more often may be the work's own
SECONDS_BETWEEN_TRIES = 1
GRACE = timedelta(seconds=3)


def report(error: Error) -> None:
    """Log an outage, and drop this thread's connection if it would stay broken or read-only after the outage's end."""
    log.warning("The database cannot be used: %s", error)
    if not connection.in_atomic_block and (is_read_only(error) or not connection.is_usable()):
        connection.close()


@contextmanager
def tolerated() -> Iterator[None]:
    """An outage ends the block, and is reported in place of being raised."""
    try:
        yield
    except Error as error:
        if not is_outage(error):
            raise
        report(error)


def write_when_possible(write: Callable[[], object]) -> None:
    """Try the write until the outage is over, or this process is stopping."""
    while True:
        with tolerated():
            write()
            return
        if stopping.wait(SECONDS_BETWEEN_TRIES):
            return


@contextmanager
def excusing_outage(lease: Lease, excuse: Callable[[], None]) -> Iterator[None]:
    """If the database fails in the block, call `excuse` as soon as it can be written, and then raise the error."""
    try:
        yield
    except Error as error:
        is_passing = isinstance(error, InterfaceError | OperationalError) and lease.work.failures < MOST_EXCUSED
        if is_outage(error) or is_passing:
            write_when_possible(excuse)
        raise


def extend_expired_leases(queue: Queue) -> None:
    """Give each lease that ran out a last few seconds, which begin only when the database takes this write.

    Leases run out in an outage too. Their holders live, and must be heard before others take them for dead.
    """
    if queue is Queue.SHORT:  # a death costs such work nothing, and a send must see how long ago its lease ran out
        return
    expired = Work.objects.filter(queue=queue, lease_until__lt=Now())
    # A row is due before it is claimed, so only a row that had its grace is due this close to its lease's end.
    without_grace = expired.filter(due_at__lt=F("lease_until") - 2 * GRACE)
    if without_grace.exists():
        without_grace.update(lease_until=Now() + GRACE, due_at=Now())
