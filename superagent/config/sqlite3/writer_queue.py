"""The queue in which a database's writers wait. By itself SQLite has them poll, which favours whoever came last."""

import fcntl
import os
import threading
from collections import deque
from concurrent.futures import Future, wait
from time import monotonic


class WriterQueue:
    """A process's threads wait in order, and the first of them waits for the other processes at a file lock.

    The kernel frees that lock when its holder dies, and passes over a process that is frozen while it waits.
    The queue only orders writers. SQLite's own lock still excludes them, and any program that knows no queue.
    """

    def __init__(self, database: str) -> None:
        # A file of its own: closing a descriptor of the database would drop SQLite's locks on it.
        self._file = os.open(f"{database}-writers", os.O_RDONLY | os.O_CREAT, 0o644)
        self._mutex = threading.Lock()
        self._is_taken = False
        self._waiting: deque[threading.Event] = deque()

    def enter(self, seconds: float) -> bool:
        """Returns whether the caller's turn came in time. If so, the caller must `leave`."""
        deadline = monotonic() + seconds
        return self._wait_for_threads(seconds) and self._wait_for_processes(deadline - monotonic())

    def leave(self) -> None:
        fcntl.flock(self._file, fcntl.LOCK_UN)
        with self._mutex:
            if self._waiting:
                self._waiting.popleft().set()
            else:
                self._is_taken = False

    def _wait_for_threads(self, seconds: float) -> bool:
        with self._mutex:
            if not self._is_taken:
                self._is_taken = True
                return True
            self._waiting.append(turn := threading.Event())
        turn.wait(seconds)
        with self._mutex:
            if not turn.is_set():
                self._waiting.remove(turn)
            return turn.is_set()

    def _wait_for_processes(self, seconds: float) -> bool:
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            # flock has no timeout, so another thread waits, and passes the turn on if it comes too late.
            locked: Future[None] = Future()
            threading.Thread(target=self._lock, args=[locked], daemon=True).start()
            if not wait([locked], seconds).done:
                locked.add_done_callback(lambda _: self.leave())
                return False
        return True

    def _lock(self, locked: Future[None]) -> None:
        fcntl.flock(self._file, fcntl.LOCK_EX)
        locked.set_result(None)


_queues: dict[str, WriterQueue] = {}
_making = threading.Lock()


def queue_of(database: str) -> WriterQueue:
    with _making:
        if database not in _queues:
            _queues[database] = WriterQueue(database)
        return _queues[database]
