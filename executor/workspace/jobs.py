"""A turn's commands. One that takes long goes on in the background, so that the worker still hears people."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from executor.sandbox.session import Failed, Finished, Sandbox

FOREGROUND_SECONDS = 5.0
LIMIT_SECONDS = 1800.0  # of waiting, for one job or for any
LOOK_SECONDS = 0.5
MOST_RUNNING = 16


@dataclass(frozen=True)
class Job:
    """As it was when it was last looked at."""

    id: int
    command: str
    code: int | None
    output: str
    killed: bool = False


class Jobs:
    """Each job's end is told once: by the call that sees it, or else by `take_ended`."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._commands: dict[int, str] = {}
        self._waited: Counter[int] = Counter()  # looks
        self._killed: set[int] = set()
        self.untold: set[int] = set()

    def start(self, command: str) -> Job:
        """If it has ended already, it never was a job, and its id means nothing."""
        if len(self.untold) >= MOST_RUNNING:
            raise Failed(f"{MOST_RUNNING} jobs are running. Wait for one, or kill one.")
        number = len(self._commands) + 1
        state = self._sandbox.start(number, command, wait_seconds=FOREGROUND_SECONDS)
        if state.code is None:
            self._commands[number] = command
            self.untold.add(number)
        return Job(number, command, state.code, state.output)

    def read(self, number: int) -> Job:
        return self._seen(number, self._sandbox.wait(self._known(number)))

    def kill(self, number: int) -> Job:
        if not self._has_ended(self._known(number)):
            self._killed.add(number)
        return self._seen(number, self._sandbox.kill(number))

    def wait(self, number: int, *, unless: Callable[[], bool]) -> Job:
        """A job that has been waited for up to the limit is killed."""
        while not self._has_ended(self._known(number), LOOK_SECONDS) and not unless():
            self._waited[number] += 1
            if self._waited[number] * LOOK_SECONDS >= LIMIT_SECONDS:
                return self.kill(number)
        return self.read(number)

    def wait_for_any(self, *, unless: Callable[[], bool]) -> bool:
        """Returns False at the limit."""
        deadline = time.monotonic() + LIMIT_SECONDS
        while not (self._has_ended(max(self.untold), LOOK_SECONDS) or any(map(self._has_ended, self.untold))):
            if unless():
                break
            if time.monotonic() > deadline:
                return False
        return True

    def take_ended(self, *, ignoring: frozenset[int] = frozenset()) -> list[Job]:
        return [self.read(number) for number in sorted(self.untold - ignoring) if self._has_ended(number)]

    def kill_all(self) -> list[Job]:
        return [self.kill(number) for number in sorted(self.untold)]

    def _has_ended(self, number: int, seconds: float = 0) -> bool:
        return self._sandbox.wait(number, seconds, with_output=False).code is not None

    def _known(self, number: int) -> int:
        if number not in self._commands:
            running = ", ".join(map(str, sorted(self.untold))) or "none"
            raise Failed(f"There is no job {number}. Jobs end with the run that started them. Running now: {running}.")
        return number

    def _seen(self, number: int, state: Finished) -> Job:
        if state.code is not None:
            self.untold.discard(number)
        return Job(number, self._commands[number], state.code, state.output, killed=number in self._killed)
