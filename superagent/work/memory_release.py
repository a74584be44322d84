"""A process that has run out of work gives back the memory that its busiest moment took."""

import ctypes
import gc
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

QUIET_SECONDS = 1

_lock = threading.Lock()
_running = 0
_idle_since: float | None = None  # None while there is nothing to give back


@contextmanager
def busy() -> Iterator[None]:
    global _running, _idle_since
    with _lock:
        _running += 1
    try:
        yield
    finally:
        with _lock:
            _running, _idle_since = _running - 1, time.monotonic()


def give_memory_back() -> None:
    """Free memory once after each spell of work, and never in its midst: a collection holds up every thread."""
    global _idle_since
    with _lock:
        if _running or _idle_since is None or time.monotonic() - _idle_since < QUIET_SECONDS:
            return
        _idle_since = None
    gc.collect()
    # By itself glibc returns only what lies at the very end of its heap. Other C libraries have no such call.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
