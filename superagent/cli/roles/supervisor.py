"""Keeps child processes running, and makes sure that none outlives this one."""

import logging
import os
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

log = logging.getLogger(__name__)

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
STOP_SECONDS = 8
STEADY_SECONDS = 30
LONGEST_PAUSE_SECONDS = 10

# Beside the child, in its process group, a shell waits on a pipe that only the supervisor can write to. However the
# supervisor ends, SIGKILL included, the pipe closes and the shell kills the group.
TETHER = 'exec 9<&0 </dev/null; (trap "" TERM INT; read -r _ <&9; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 9<&-'
FIRST_FREE_DESCRIPTOR = 10  # the tether would close a lower one that a child is to inherit


@dataclass
class Child:
    name: str
    command: Sequence[str]
    pass_fds: Sequence[int] = ()
    _process: "subprocess.Popen[bytes] | None" = None
    _started_at: float = 0
    _next_start: float = 0
    _pause: float = 0

    def keep_running(self) -> None:
        """Start the child unless it is running. A child that keeps dying is given longer and longer pauses."""
        now = time.monotonic()
        if self._process and (code := self._process.poll()) is not None:
            self._reap()
            steady = now - self._started_at > STEADY_SECONDS
            self._pause = 0 if steady else min(self._pause * 2 + 0.25, LONGEST_PAUSE_SECONDS)
            self._next_start = now + self._pause
            log.warning("%s ended with %s and will be started again", self.name, code)
        if not self._process and now >= self._next_start:
            self._started_at = now
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", TETHER, "superagent-tether", *self.command],
                stdin=subprocess.PIPE,
                pass_fds=self.pass_fds,
                start_new_session=True,
            )

    def ask_to_stop(self) -> None:
        if self._process:
            self._process.terminate()

    def stop_by(self, deadline: float) -> None:
        if self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(max(deadline - time.monotonic(), 0))
            self._reap()

    def _reap(self) -> None:
        """Kill whatever is left in the child's process group, and wait for the child."""
        assert self._process
        with suppress(ProcessLookupError), self._process:
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process = None


def stop_signal() -> threading.Event:
    """Returns an event that is set when this process is told to end."""
    done = threading.Event()
    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # a signal that is ignored, as under nohup, stays ignored
            signal.signal(number, lambda *_: done.set())
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    return done


def stop(children: Sequence[Child]) -> None:
    for child in children:
        child.ask_to_stop()
    deadline = time.monotonic() + STOP_SECONDS
    for child in children:
        child.stop_by(deadline)
