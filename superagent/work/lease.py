"""Leases: one process's hold on a row of stored work, which runs out unless the process renews it."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta

from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import Case, F, Value, When
from django.db.models.functions import Now
from django.utils import timezone

from superagent.work.models import Work, WorkQuerySet

log = logging.getLogger(__name__)

LEASE = timedelta(seconds=20)
RENEW_SECONDS = 4
LONG_EXPIRED = timedelta(minutes=5)
LOOK_SECONDS = 1  # how soon a holder notices that its work was taken away

# Set when this process was asked to stop.
stopping = threading.Event()
_held: "ContextVar[Lease | None]" = ContextVar("the lease of this thread", default=None)


class Interrupted(Exception):
    """The holder must stop now: the work is someone else's, or this process is stopping."""


class Lease:
    """A hold that lasts 20 s on the database's clock unless renewed. Its attempt number fences out earlier holders."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self._renewed_at = time.monotonic()
        self._lost = False
        # A lease is taken over within seconds, unless no role ran or the clock has jumped ahead. After a jump, the
        # earlier holder may be alive and in the middle of a call.
        self.may_overlap = bool(work.lease_until and timezone.now() - work.lease_until > LONG_EXPIRED)
        self._on_renewal: list[Callable[[], None]] = []
        self._is_pointless: Callable[[], bool] | None = None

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
        """Wait, but not once the work has been taken away."""
        until = time.monotonic() + seconds
        while self.is_live and (left := until - time.monotonic()) > 0:
            stopping.wait(min(left, LOOK_SECONDS))
        self.check()

    def forget_failures(self) -> None:
        """Record that what kept the work from going on is over, though the work may run for long yet."""
        self._row.update(failures=0, error="")
        self.work.failures, self.work.error = 0, ""

    @contextmanager
    def atomic(self) -> Iterator[None]:
        """A transaction that commits only for the current holder. The lease is tested last, as work is locked last."""
        with transaction.atomic():
            yield
            self._renew()

    def on_renewal(self, callback: Callable[[], None]) -> None:
        self._on_renewal.append(callback)

    @contextmanager
    def unless(self, is_pointless: Callable[[], bool]) -> Iterator[None]:
        """Interrupt the block once `is_pointless` returns true. The heartbeat thread calls it."""
        self._is_pointless = is_pointless
        try:
            yield
        finally:
            self._is_pointless = None

    @contextmanager
    def kept_alive(self) -> Iterator[None]:
        done = threading.Event()
        heartbeat = threading.Thread(target=self._beat, args=[done], name=f"heartbeat of {self.work}", daemon=True)
        heartbeat.start()
        before = _held.set(self)
        try:
            yield
        finally:
            _held.reset(before)
            done.set()
            heartbeat.join()

    def finish(self) -> None:
        """Delete the row, or release it to run again if something woke it during the run."""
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
            scheduled_at=Now(),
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
        beaten_at = time.monotonic()
        try:
            while not self._lost and not done.wait(LOOK_SECONDS):
                try:
                    if time.monotonic() - beaten_at >= RENEW_SECONDS:
                        self._renew()
                        beaten_at = time.monotonic()
                        for callback in self._on_renewal:
                            callback()
                    is_pointless = self._is_pointless
                    if not self._row.exists() or (is_pointless and is_pointless()):
                        self._lost = True
                except Interrupted:
                    return
                except DatabaseError as error:
                    log.warning("Could not renew the lease on %s: %s", self.work, error)
                    connection.close()
        finally:
            connection.close()


def require_held() -> None:
    """Raise Interrupted if this thread has lost its lease. Call it just before a write that no database can fence."""
    if lease := _held.get():
        lease.check()


class RowlessLease(Lease):
    """A lease without a row of work, for a model call that changes nothing. A command can make such a call too."""

    def __init__(self, purpose: str) -> None:
        super().__init__(Work(kind=purpose))

    @property
    def is_live(self) -> bool:
        return not stopping.is_set()
