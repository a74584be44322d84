"""Verification: telling a change's new failures from flaky tests and from those that the base has too."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from executor.environment.setup.commands import as_typed
from executor.evidence import changed_files
from executor.evidence.changed_tests import TestChanges
from executor.evidence.checkouts import Version
from executor.evidence.runs import Command, Run, Runner
from executor.setup_plan import Project
from superagent.config.causes import Cause
from superagent.config.redaction import redact
from superagent.config.schema import RepositorySettings
from superagent.core.tickets.evidence_record import Remark, Result, Verified

MOST_NAMED = 50


def commands_for(settings: RepositorySettings, projects: Sequence[Project]) -> list[Command]:
    """Returns the Source's commands, each of which may need the ones before it, or else the default branch's."""
    if (given := settings.verify) is not None:
        return [Command(text, after=given[:number]) for number, text in enumerate(given)]
    return [Command(as_typed(each.directory, text)) for each in projects for text in (*each.tests, *each.linters)]


def verify(
    runner: Runner, commands: Sequence[Command], *, bases: Sequence[str], head: str, changes: TestChanges
) -> list[Verified]:
    found = _compared(runner, commands, Version(head), bases)
    doubted = [each for each in commands if found[each].result.severity < Result.NOT_VERIFIED.severity]
    if doubted and changes.to_undo:
        undone = changed_files.applied(runner.checkouts.kept, head, [each.undone() for each in changes.to_undo])
        for command, stricter in _compared(runner, doubted, Version(undone, installed_from=head), bases).items():
            found[command] = _weighed(found[command], stricter, is_redefined=command.text in changes.redefined)
    for command in doubted:
        if changes.has_lost_inline_tests and re.search("cargo|test", command.text) and not found[command].remark:
            doubt = {"result": Result.NOT_VERIFIED, "remark": Remark.LOST_INLINE_TESTS()}
            found[command] = found[command].model_copy(update=doubt)
    return [found[each] for each in commands]


def _weighed(verified: Verified, stricter: Verified, *, is_redefined: bool) -> Verified:
    """A result counts only if it is no worse with the tests that the change has removed, skipped or reconfigured."""
    was_failing = {*verified.failing_on_base, *verified.flaky}
    is_as_bad = stricter.result is verified.result and was_failing.issuperset(stricter.failing_on_base)
    if is_as_bad or stricter.result in {Result.PASSED, Result.FLAKY}:
        return verified
    is_failure = stricter.result is Result.FAILED and is_redefined
    is_known = stricter.result is not Result.NOT_VERIFIED
    remark = Remark.NEEDS_CHANGED_TESTS() if is_known else Cause(Remark.WITH_THE_BASES_TESTS(), stricter.remark)
    return stricter.model_copy(
        update={"result": Result.FAILED if is_failure else Result.NOT_VERIFIED, "remark": remark}
    )


def _compared(
    runner: Runner, commands: Sequence[Command], head: Version, bases: Sequence[str]
) -> dict[Command, Verified]:
    with runner.afresh():
        tries = {each: _Tries.of(runner, head, each) for each in commands}
        on_base = {each: _on_bases(runner, bases, each) for each in commands if tries[each].needs_base}
    return {each: tries[each].judged(redact(each.text), on_base.get(each)) for each in commands}


def _on_bases(runner: Runner, bases: Sequence[str], command: Command) -> Run:
    """Returns one run for all bases. What fails on any of them is not the change's doing."""
    runs = [runner.run(Version(each), command, is_base=True) for each in bases]
    failed = [each for each in runs if not each.has_passed] or runs
    return failed[0].model_copy(update={"failing": tuple(name for each in failed for name in each.failing)})


def _without_parameters(name: str) -> str:
    return re.sub(r"\[.*|(?<=\)) .*", "", name)


@dataclass(frozen=True)
class _Tries:
    first: Run
    second: Run  # the first again, unless that failed

    @classmethod
    def of(cls, runner: Runner, version: Version, command: Command) -> "_Tries":
        first = runner.run(version, command)
        second = first if first.has_passed or first.remark else runner.run(version, command, attempt=2)
        return cls(first, first if second.remark else second)

    @property
    def flaky(self) -> list[str]:
        """The tests that failed in only one of two runs, both of which were complete."""
        runs = (self.first, self.second)
        if all(each.has_passed or (each.failing and not each.is_cut_short) for each in runs):
            first, second = (set(each.failing) for each in runs)
            # Parameters that are random, or hold the time, give one failing test another name in each run.
            renamed = set(map(_without_parameters, first - second)) & set(map(_without_parameters, second - first))
            return sorted(name for name in first ^ second if _without_parameters(name) not in renamed)
        return list(self.first.failing) if self.second.has_passed else []

    @property
    def failing(self) -> list[str]:
        return sorted({*self.first.failing, *self.second.failing}.difference(self.flaky))

    @property
    def is_flaky(self) -> bool:
        return not self.first.has_passed and (self.second.has_passed or bool(self.flaky and not self.failing))

    @property
    def needs_base(self) -> bool:
        if self.first.remark:
            return self.first.remark.has(Remark.DID_NOT_START)  # the change may have removed it
        return not (self.first.has_passed or self.is_flaky)

    def judged(self, command: str, base: Run | None) -> Verified:
        if self.first.has_passed:
            return Verified(command=command, result=Result.PASSED)
        old = set(base.failing if base else ())
        result, remark = self._result(base)
        return Verified(
            command=command,
            result=result,
            remark=remark,
            failing=tuple(each for each in self.failing if each not in old)[:MOST_NAMED],
            failing_on_base=tuple(each for each in self.failing if each in old)[:MOST_NAMED],
            flaky=tuple(self.flaky[:MOST_NAMED]),
            output=self.first.output,
        )

    def _result(self, base: Run | None) -> tuple[Result, Cause]:
        if base and base.has_passed:
            return Result.FAILED, self.first.remark
        if self.first.remark:
            return Result.NOT_VERIFIED, self.first.remark
        if not base:
            return Result.FLAKY, Cause()
        if base.remark.has(Remark.RAN_NO_TEST) or (base.failing and not set(base.failing).issuperset(self.failing)):
            return Result.FAILED, Cause()
        if base.remark or (self.failing and not base.failing):
            return Result.NOT_VERIFIED, Remark.BASE_FAILS_OTHERWISE()
        if self.first.is_doubtful and not (self.failing or base.failing):
            return Result.NOT_VERIFIED, Remark.ENVIRONMENT_LACKS()
        if not self.failing:  # where the base's tests ran, the head's did not get so far
            return (Result.FAILED, Cause()) if base.failing else (Result.FAILED_ON_BASE, Remark.NO_SINGLE_TESTS())
        if self.first.is_cut_short:
            return Result.NOT_VERIFIED, Remark.STOPPED_EARLY()
        return Result.FAILED_ON_BASE, Cause()
