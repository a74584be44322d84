"""The thread that keeps one sandbox within its bounds. It runs on the host, where no command can stop it."""

import logging
import os
import subprocess
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from executor.sandbox.bounds import notices, processor
from executor.sandbox.bounds.disk import DiskBound, Overflowing
from executor.sandbox.bounds.memory import MemoryBound, shared_memory_device
from executor.sandbox.bounds.processes import ProcessTable
from executor.sandbox.layout import Layout
from superagent.config.schema import Execution

log = logging.getLogger(__name__)

# The seconds between two looks: as a rule, and while what is looked at is running out.
VOLUME_SECONDS = (0.05, 0.01)
PROCESSES_SECONDS = (0.25, 0.05)
REST_PER_WORK = 5  # so that looking at very many processes takes at most a sixth of one core
MOST_NOTICES = 3
# What the sandbox's first process opens for the watcher, which could not find these from outside.
INNER_PATHS = ("/proc", "/proc/sysvipc/shm", "/tmp", "/dev/shm")


class Watcher:
    """`inner` has descriptors of the `INNER_PATHS`. Make the watcher before any command runs."""

    def __init__(
        self, bubblewrap: "subprocess.Popen[bytes]", inner: Sequence[int], host: Layout, execution: Execution
    ) -> None:
        proc, segments, *temporary = inner
        self._bubblewrap, self._most_threads = bubblewrap, execution.max_processes
        self._notices: deque[str] = deque(maxlen=MOST_NOTICES)
        self._looking = threading.Lock()
        self._table = ProcessTable(bubblewrap.pid, proc)
        self._memory = MemoryBound(self._table, execution.memory_mb << 20, temporary, segments, self._tell)
        in_memory = {shared_memory_device(), *(os.fstat(each).st_dev for each in temporary)}
        self.disk = DiskBound(self._table, host, execution, in_memory, self._tell)

    @contextmanager
    def watching(self) -> Iterator[None]:
        done = threading.Event()
        thread = threading.Thread(target=self._watch, args=[done], name="sandbox watcher", daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def mark_agent(self) -> None:
        with self._looking:
            self._table.mark_agent()

    def look_at_disk(self) -> None:
        """Look now, as a command may have filled the disk and ended since the last look."""
        with self._looking:
            try:
                self.disk.keep()
            except Overflowing:
                log.warning("A sandbox went on filling the work volume, and is ended.")
                self._bubblewrap.kill()

    def take_notices(self) -> list[str]:
        with self._looking:
            return [self._notices.popleft() for _ in range(len(self._notices))]

    def _tell(self, notice: str) -> None:
        log.info("A sandbox reached a bound: %s", notice.partition(". ")[0])
        self._notices.append(notice)

    def _watch(self, done: threading.Event) -> None:
        due_at = time.monotonic() + PROCESSES_SECONDS[True]
        try:
            while not done.wait(VOLUME_SECONDS[self.disk.is_shrinking]):
                self.look_at_disk()
                if time.monotonic() >= due_at:
                    spent = time.thread_time()
                    self._look_at_processes()
                    rest = REST_PER_WORK * (time.thread_time() - spent)
                    due_at = time.monotonic() + max(PROCESSES_SECONDS[self._memory.is_growing], rest)
        finally:
            if not done.is_set():  # nothing may run unwatched
                self._bubblewrap.kill()

    def _look_at_processes(self) -> None:
        with self._looking:
            self._table.refresh()
            processor.give_way(self._table)
            self._memory.keep()
            self._keep_process_limit()
            if self._memory.is_overflowing:
                log.warning("A sandbox went on filling the memory with files, and is ended.")
                self._bubblewrap.kill()

    def _keep_process_limit(self) -> None:
        """The kernel keeps this limit itself, but not for root."""
        count = sum(each.threads for each in self._table.processes if not each.has_ended)
        if count > self._most_threads and (commands := self._table.commands()):
            largest = max(commands, key=lambda command: sum(each.threads for each in command.processes))
            self._tell(notices.too_many_processes(largest, count=count, limit=self._most_threads))
            self._table.kill(largest)
