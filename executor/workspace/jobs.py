"""A turn's commands. A slow command goes on in the background as a job, so that the worker still hears people."""

import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from executor.sandbox.session import Finished, OperationFailed, Sandbox
from superagent.config.text import one_line

FOREGROUND_SECONDS = 5.0
LIMIT_SECONDS = 1800.0  # the longest wait, for one job or for any
LOOK_SECONDS = 0.5
MOST_RUNNING = 16
LIST_SECONDS = 30

_MAKES_A_COMMIT = re.compile(
    r"\bgit(?: +-[cC] +\S+| +--\S+)* +(?:commit|merge|rebase|cherry-pick|revert|am|pull)(?![\w-])"
)
# Prints the command line of each git process that works in the clone.
_GIT_PROCESSES = r"""
for each in /proc/[0-9]*; do
    if [ "$each/cwd" -ef . ] && read -r name < "$each/comm" && [ "$name" = git ]
    then tr '\0\n ' ' __' < "$each/cmdline"; echo; fi
done 2> /dev/null
"""


@dataclass(frozen=True)
class Job:
    """A job as it was when it was last looked at."""

    id: int
    command: str
    code: int | None
    output: str
    killed: bool = False


class Jobs:
    """The jobs of one sandbox. Each job's end is told once: by the call that sees it, or else by `take_ended`."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._commands: dict[int, str] = {}
        self._waited: Counter[int] = Counter()  # how many times each job was waited for, LOOK_SECONDS each
        self._killed: set[int] = set()
        self.outstanding: set[int] = set()  # the jobs whose end the worker has not been told of

    def start(self, command: str) -> Job:
        """Run a command. If the result has an exit code, the command never became a job, and its id means nothing."""
        if len(self.outstanding) >= MOST_RUNNING:
            raise OperationFailed(f"{MOST_RUNNING} jobs are running. Wait for one, or kill one.")
        number = len(self._commands) + 1
        state = self._sandbox.start(number, command, wait_seconds=FOREGROUND_SECONDS)
        if state.code is None:
            self._commands[number] = command
            self.outstanding.add(number)
        return Job(number, command, state.code, state.output)

    def read(self, number: int) -> Job:
        return self._observe(number, self._sandbox.wait(self._known(number)))

    def kill(self, number: int) -> Job:
        if not self._has_ended(self._known(number)):
            self._killed.add(number)
        return self._observe(number, self._sandbox.kill(number))

    def wait(self, number: int, *, unless: Callable[[], bool]) -> Job:
        """Wait until the job ends or `unless` is true. A job that has been waited for up to the limit is killed."""
        while not self._has_ended(self._known(number), LOOK_SECONDS) and not unless():
            self._waited[number] += 1
            if self._waited[number] * LOOK_SECONDS >= LIMIT_SECONDS:
                return self.kill(number)
        return self.read(number)

    def wait_for_any(self, *, unless: Callable[[], bool]) -> bool:
        """Wait until any job ends or `unless` is true. Returns False if the time limit came first."""
        deadline = time.monotonic() + LIMIT_SECONDS
        while not (self._has_ended(max(self.outstanding), LOOK_SECONDS) or any(map(self._has_ended, self.outstanding))):
            if unless():
                break
            if time.monotonic() > deadline:
                return False
        return True

    def take_ended(self, *, ignoring: frozenset[int] = frozenset()) -> list[Job]:
        return [self.read(number) for number in sorted(self.outstanding - ignoring) if self._has_ended(number)]

    def exit_codes(self) -> dict[int, int | None]:
        """Returns how each outstanding job stands. This does not count as telling the worker."""
        return {number: self._sandbox.wait(number, with_output=False).code for number in sorted(self.outstanding)}

    def commit_under_way(self) -> str:
        """Returns the command that is making a commit, or is yet to. It may be a job, or a process that is none."""
        running = [self._commands[number] for number, code in self.exit_codes().items() if code is None]
        running += self._sandbox.run(_GIT_PROCESSES, timeout_seconds=LIST_SECONDS).output.splitlines()
        return one_line(next(filter(_MAKES_A_COMMIT.search, running), ""), 80)

    def kill_all(self) -> list[Job]:
        return [self.kill(number) for number in sorted(self.outstanding)]

    def _has_ended(self, number: int, seconds: float = 0) -> bool:
        return self._sandbox.wait(number, seconds, with_output=False).code is not None

    def _known(self, number: int) -> int:
        if number not in self._commands:
            running = ", ".join(map(str, sorted(self.outstanding))) or "none"
            raise OperationFailed(
                f"There is no job {number}. Jobs end with the run that started them. Running now: {running}."
            )
        return number

    def _observe(self, number: int, state: Finished) -> Job:
        if state.code is not None:
            self.outstanding.discard(number)
        return Job(number, self._commands[number], state.code, state.output, killed=number in self._killed)
