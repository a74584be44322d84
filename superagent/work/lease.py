"""A holder's right to one row of work."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import Case, F, Value, When
from django.db.models.functions import Now

from superagent.work.models import Work, WorkQuerySet

log = logging.getLogger(__name__)

LEASE = timedelta(seconds=20)
HEARTBEAT_SECONDS = 4

# Set when this process was asked to stop.
stopping = threading.Event()


class Interrupted(Exception):
    """The holder must stop now: the work is someone else's, or this process is stopping."""


class Lease:
    """Lasts 20 s on the database's clock unless renewed. The attempt number fences out an earlier holder."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self._renewed_at = time.monotonic()
        self._lost = False
        self._on_renewal: list[Callable[[], None]] = []

    @property
    def key(self) -> str:
        return self.work.key

    @property
    def _row(self) -> WorkQuerySet:
        return Work.objects.filter(id=self.work.id, attempt=self.work.attempt)

    @property
    def is_live(self) -> bool:
        """Whether the holder may go on, as far as it can tell without asking the database."""
        expired = time.monotonic() - self._renewed_at > LEASE.total_seconds()
        return not (self._lost or expired or stopping.is_set())

    def check(self) -> None:
        if not self.is_live:
            raise Interrupted(str(self.work))

    def sleep(self, seconds: float) -> None:
        stopping.wait(seconds)
        self.check()

    @contextmanager
    def atomic(self) -> Iterator[None]:
        """A transaction that commits only for the current holder. The check is last, as work is locked last."""
        with transaction.atomic():
            yield
            self._renew()

    def on_renewal(self, callback: Callable[[], None]) -> None:
        self._on_renewal.append(callback)

    @contextmanager
    def kept_alive(self) -> Iterator[None]:
        done = threading.Event()
        heartbeat = threading.Thread(target=self._beat, args=[done], name=f"heartbeat of {self.work}", daemon=True)
        heartbeat.start()
        try:
            yield
        finally:
            done.set()
            heartbeat.join()

    def finish(self) -> None:
        """The work is done, unless something woke it during the run."""
        deleted, _ = self._row.filter(wakes=self.work.wakes).delete()
        if not deleted:
            self.release()

    def release(self, after_seconds: float = 0, error: str = "") -> None:
        """Give the row and its slot back, to run again after the delay, or at once if something woke it meanwhile."""
        unwoken = {"wakes": self.work.wakes}
        self._row.update(
            attempt=F("attempt") + 1,
            lease_until=None,
            slot=None,
            due_at=Case(When(**unwoken, then=Now() + timedelta(seconds=after_seconds)), default=Now()),
            failures=F("failures") + 1 if error else Value(0),
            error=error,
        )

    def _renew(self) -> None:
        asked_at = time.monotonic()
        if not self._row.update(lease_until=Now() + LEASE):
            self._lost = True
            raise Interrupted(str(self.work))
        self._renewed_at = asked_at

    def _beat(self, done: threading.Event) -> None:
        try:
            while not done.wait(HEARTBEAT_SECONDS):
                try:
                    self._renew()
                except Interrupted:
                    return
                except DatabaseError as error:
                    log.warning("Could not renew the lease on %s: %s", self.work, error)
                    connection.close()
                    continue
                for callback in self._on_renewal:
                    callback()
        finally:
            connection.close()
