"""Work that counts its own failures is not to blame for a database that restarts, or is too busy to answer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, connection

from superagent.work.lease import Lease, stopping

OUTAGES = (InterfaceError, OperationalError)
MOST_EXCUSED = 10  # failures in a row; an error that lasts longer may be the work's own
TRIES, SECONDS_BETWEEN_TRIES = 10, 1


@contextmanager
def excusing(lease: Lease, excuse: Callable[[], None]) -> Iterator[None]:
    """If the database fails in the block, calls `excuse` as soon as it answers again. The error goes on."""
    try:
        yield
    except OUTAGES:
        if lease.work.failures < MOST_EXCUSED:
            _insist(excuse)
        raise


def _insist(write: Callable[[], None]) -> None:
    for _ in range(TRIES):
        if not connection.is_usable():
            connection.close()
        try:
            return write()
        except OUTAGES:
            if stopping.wait(SECONDS_BETWEEN_TRIES):
                break
    return None
