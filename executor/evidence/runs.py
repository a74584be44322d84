"""Running a command on a commit, or recalling how it ran."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

from executor.evidence import kept_results, runner_output
from executor.evidence.checkouts import CannotRun, Checkouts, Version
from executor.evidence.kept_results import DOUBTFUL_SECONDS, KeptResult
from executor.sandbox.session import OperationFailed, Sandbox, SandboxDied
from superagent.config.causes import Cause
from superagent.config.redaction import redact
from superagent.config.text import last
from superagent.core.tickets.evidence_record import Remark

FEWEST_SECONDS_IN_ALL = 1800  # as long as a worker may wait for a job
FAILED_BASE_SECONDS = 24 * 3600
READ_BYTES = 2 << 20  # at each end of the output
KEPT_CHARACTERS = 4000
NOT_STARTED = (126, 127)


@dataclass(frozen=True)
class Command:
    text: str
    after: tuple[str, ...] = ()  # the commands that must have run in its sandbox before it


class Run(KeptResult):
    code: int | None = None
    remark: Cause = Cause()  # why it shows neither that the command passes nor that it fails
    failing: tuple[str, ...] = ()
    passed: int = 0  # how many tests, if the runner counts them
    is_cut_short: bool = False
    does_not_load: bool = False  # an import or a compilation failed
    output: str = ""  # the end, redacted

    @property
    def has_passed(self) -> bool:
        return self.code == 0 and not self.remark

    def seconds_to_keep(self) -> int:
        """A failure may be that of a service outside, which must not keep these files from going out for long."""
        return super().seconds_to_keep() if self.has_passed else DOUBTFUL_SECONDS

    def seconds_to_keep_for_a_base(self) -> int:
        return super().seconds_to_keep() if self.has_passed or self.is_doubtful else FAILED_BASE_SECONDS


class Runner:
    """Keeps a sandbox open for as long as the commands are for the same commit."""

    def __init__(self, checkouts: Checkouts) -> None:
        self.checkouts, self._seconds = checkouts, checkouts.settings.verify_timeout_seconds
        self._deadline = time.monotonic() + max(FEWEST_SECONDS_IN_ALL, 3 * self._seconds)
        self._held = ExitStack()
        self._open: tuple[Version, Sandbox] | None = None
        self._has_run: set[str] = set()
        self._unusable: dict[Version, CannotRun] = {}

    @contextmanager
    def afresh(self) -> Iterator[None]:
        """The runs of the block share no sandbox with those of another."""
        try:
            yield
        finally:
            self._close()

    def run(self, version: Version, command: Command, attempt: int = 1, *, is_base: bool = False) -> Run:
        asked, make = [command.text, command.after, attempt], partial(self._run_now, version, command)
        keeps = Run.seconds_to_keep_for_a_base if is_base else Run.seconds_to_keep
        try:
            return kept_results.find_or_make(self.checkouts, version, asked, Run, make, keeps=keeps)
        except CannotRun as error:
            return Run(remark=error.remark, output=last(redact(error.output), KEPT_CHARACTERS))

    def _run_now(self, version: Version, command: Command) -> Run:
        self._require_time()
        sandbox = self._sandbox_with(version)
        try:
            for earlier in command.after:
                if earlier not in self._has_run:
                    self._execute(sandbox, earlier)
            return self._execute(sandbox, command.text)
        except (SandboxDied, OperationFailed) as error:
            self._close()
            raise CannotRun(Remark.NO_ENVIRONMENT(), str(error)) from error

    def _sandbox_with(self, version: Version) -> Sandbox:
        if version in self._unusable:
            raise self._unusable[version]
        if not self._open or self._open[0] != version:
            self._close()
            try:
                self._open = version, self._held.enter_context(self.checkouts.open(version))
            except CannotRun as error:
                self._unusable[version] = error
                raise
        return self._open[1]

    def _close(self) -> None:
        self._open, self._has_run = None, set()
        self._held.close()

    def _require_time(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise CannotRun(Remark.NO_TIME_LEFT())
        return left

    def _execute(self, sandbox: Sandbox, text: str) -> Run:
        seconds = min(self._seconds, self._require_time())
        done = sandbox.run(runner_output.to_the_end(text), timeout_seconds=seconds, kept_bytes=READ_BYTES)
        self._has_run.add(text)
        output, notices = redact(done.output), sandbox.take_notices()
        end = last("\n\n".join([output.rstrip(), *map(redact, notices)]), KEPT_CHARACTERS).strip("\n")
        if done.code is None:
            self._require_time()
            return Run(remark=Remark.RAN_OUT_OF_TIME(seconds=self._seconds), output=end)
        if done.code and notices:
            raise CannotRun(Remark.REACHED_A_LIMIT(), end)
        report, remark = runner_output.read(output), Cause()
        if done.code and not report.failing and (done.code in NOT_STARTED or report.found_nothing):
            remark = Remark.DID_NOT_START()
        elif report.ran_no_test:
            remark = Remark.RAN_NO_TEST()
        failing = report.failing if done.code else ()
        return Run(
            code=done.code,
            remark=remark,
            failing=failing,
            passed=report.passed,
            is_cut_short=report.is_cut_short,
            does_not_load=report.does_not_load,
            output=end,
        )
