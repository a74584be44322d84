"""File locks that keep processes apart on the work volume."""

import fcntl
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from superagent.work.lease import LEASE, Interrupted, Lease

TOUCH_SECONDS = 1
FROZEN_SECONDS = 1.5 * LEASE.total_seconds()


@contextmanager
def exclusive(path: Path, lease: Lease) -> Iterator[IO[bytes]]:
    """Wait for a file lock while the lease holds. It lasts until the last process that has the file closes it."""
    while True:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            if _take(file, path):
                lease.check()
                yield file
                return
        lease.sleep(0.05)


@contextmanager
def exclusive_unless_frozen(path: Path, lease: Lease) -> Iterator[Callable[[], None]]:
    """Lock for long work. The holder keeps touching the file, and a waiter replaces a file that is long untouched.

    Yields a function that raises Interrupted once the lock has been taken away.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    last_seen, since = None, time.monotonic()
    while True:
        with path.open("ab") as file:
            if _take(file, path):
                lease.check()
                with _touched(file):
                    yield lambda: _require_same(file, path)
                return
            facts = os.fstat(file.fileno())
            if (seen := (facts.st_ino, facts.st_mtime_ns)) != last_seen:
                last_seen, since = seen, time.monotonic()
            elif time.monotonic() - since > FROZEN_SECONDS:
                with exclusive(path.with_suffix(".replacing"), lease):  # or a second waiter might remove the new file
                    if _is_same(file, path):
                        path.unlink()
        lease.sleep(0.05)


@contextmanager
def if_free(path: Path) -> Iterator[bool]:
    """Hold the lock unless someone else does, and yield whether it was taken."""
    with path.open("ab") as file:
        yield _take(file, path)


def _take(file: IO[bytes], path: Path) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return _is_same(file, path)  # the last holder may have removed the file, with its directory


def _is_same(file: IO[bytes], path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(file.fileno()), path.stat())
    except FileNotFoundError:
        return False


def _require_same(file: IO[bytes], path: Path) -> None:
    if not _is_same(file, path):
        raise Interrupted(f"Another process has taken {path} over.")


@contextmanager
def _touched(file: IO[bytes]) -> Iterator[None]:
    def touch() -> None:
        while not done.wait(TOUCH_SECONDS):
            os.utime(file.fileno())

    done, toucher = threading.Event(), threading.Thread(target=touch, name=f"holder of {file.name}", daemon=True)
    toucher.start()
    try:
        yield
    finally:
        done.set()
        toucher.join()
