"""Excusing work that counts its own failures when the database restarts, or is too busy to answer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, connection

from superagent.work.lease import Lease, stopping

OUTAGES = (InterfaceError, OperationalError)
MOST_EXCUSED = 10  # failures in a row; an error that lasts longer may be the work's own
TRIES, SECONDS_BETWEEN_TRIES = 10, 1


@contextmanager
def excusing_outage(lease: Lease, excuse: Callable[[], None]) -> Iterator[None]:
    """If the database fails in the block, call `excuse` as soon as it answers again, and then raise the error."""
    try:
        yield
    except OUTAGES:
        if lease.work.failures < MOST_EXCUSED:
            _retry_write(excuse)
        raise


def _retry_write(write: Callable[[], None]) -> None:
    for _ in range(TRIES):
        if not connection.is_usable():
            connection.close()
        try:
            return write()
        except OUTAGES:
            if stopping.wait(SECONDS_BETWEEN_TRIES):
                break
    return None
