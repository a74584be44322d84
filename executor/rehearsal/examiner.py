"""Running a fix's own tests: on the real fix, to prove it, and on a worker's commit, to judge that."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from executor.directories import WorkerDirectory
from executor.environment.sandboxes import Sandboxes
from executor.evidence import changed_files, changed_tests, file_kinds, proof
from executor.evidence.changed_files import ChangedFile
from executor.evidence.checkouts import Checkouts, Version
from executor.evidence.runs import Command, Run, Runner
from executor.git.command import git
from executor.git.tree import Tree
from executor.rehearsal import commands
from superagent.config.causes import Cause
from superagent.core.rehearsals.causes import Verdict
from superagent.core.rehearsals.models import Case
from superagent.core.tickets.evidence_record import ProofRequest, ProofResult, Remark

# A directory of such a name holds only tests and their helpers if a fix has a test in it. Elsewhere it may be code.
_MAY_BE_FOR_TESTS = re.compile(r"(?i)(?:^|/)(?:t|testing|testsuite|unittests?|tests?[_-][^/]+|[^/]+[_-]tests?)/")
CONTROL = 3  # the attempt that repeats the real fix's run, after the two of its proof


@dataclass(frozen=True)
class Finding:
    state: Case.State
    verdict: Cause = field(default_factory=Cause)
    output: str = ""


class Examiner:
    """Its directory has the real fix, and so is never the worker's."""

    def __init__(self, case: Case, sandboxes: Sandboxes, directory: WorkerDirectory) -> None:
        self._case, self._kept = case, directory.kept
        self._checkouts = Checkouts(sandboxes, directory, "tests")
        paths = (each.path for each in changed_files.between(self._kept, case.base, case.commit))
        found = (_MAY_BE_FOR_TESTS.search(path) for path in paths if file_kinds.is_test(path))
        self._test_directories = tuple(each.string[: each.end()] for each in found if each)

    def prove(self) -> Finding:
        """Find a command that proves the fix. If there is one, the case gets it, and is ready for a worker."""
        case, checkouts = self._case, self._checkouts
        present = [each.path for each in self._test_changes(case.commit, []) if not each.is_removed]
        projects, fixed = checkouts.set_up.detected.projects, Tree(self._kept, case.commit)
        candidates = commands.for_tests(present, projects, checkouts.settings, fixed)
        first = None
        for command in candidates:
            tests = self._test_changes(case.commit, [command])
            request = ProofRequest(command=command, tests=tuple(each.path for each in tests if not each.is_removed))
            runner = Runner(checkouts)
            found = proof.prove(runner, request, base=case.base, head=case.commit)
            if failure := checkouts.failed_prepare:
                return Finding(Case.State.UNPROVEN, Cause(failure), failure.log)
            if found.result is ProofResult.PROVEN:
                case.command, case.needs_new_names = command, found.remark.has(Remark.DOES_NOT_LOAD)
                case.must_pass = self._count_needed(runner, [each for each in tests if not each.is_removed])
                return Finding(Case.State.WORKING)
            if not first or found.result is ProofResult.NOT_PROVEN:
                why = Cause(found.remark, Verdict.SET_UP_IN_PART() if checkouts.was_partial else "")
                case.command, first = command, Finding(Case.State.UNPROVEN, why, found.output)
            if found.result is ProofResult.NOT_PROVEN or found.remark.has(Remark.RAN_OUT_OF_TIME):
                break
        return first or Finding(Case.State.UNPROVEN, Verdict.NO_TEST_COMMAND())

    def judge(self, commit: str, workers: WorkerDirectory) -> Finding:
        """Run the real fix's tests, under its test configuration, on all else that the worker changed."""
        case, command = self._case, Command(self._case.command)
        git(self._kept, "fetch", "--quiet", "--no-tags", "--", str(workers.kept), f"{commit}:refs/kept/{commit}")
        real = self._test_changes(case.commit, [command.text])
        own = [each for each in self._test_changes(commit, [command.text]) if not self._is_new_code(each, real)]
        replaced = {each.path for each in (*real, *own)}
        code = [each for each in changed_files.between(self._kept, case.base, commit) if each.path not in replaced]
        if not code:
            return Finding(Case.State.UNRESOLVED, Verdict.ONLY_TESTS_CHANGED())
        version, runner = Version(changed_files.applied(self._kept, case.base, [*code, *real])), Runner(self._checkouts)
        with runner.afresh():
            for attempt in (1, 2):
                if fault := self._fault_in(run := runner.run(version, command, attempt)):
                    break
            else:
                return Finding(Case.State.RESOLVED, output=run.output)
            # The machine or a registry may have failed since the proof, which says nothing about the worker.
            if self._fault_in(control := runner.run(Version(case.commit), command, CONTROL)):
                return Finding(Case.State.UNJUDGED, Cause(Verdict.REAL_FIX_FAILS_NOW(), control.remark), control.output)
        return Finding(Case.State.UNRESOLVED, fault, run.output)

    def _is_new_code(self, change: ChangedFile, real: Collection[ChangedFile]) -> bool:
        """Whether a worker's file only has a test's kind of path, as `spec/parser.py` may, and runs as none."""
        path, beside_tests = change.path, tuple(each.path.split("/")[0] + "/" for each in real)
        is_for_a_runner = commands.is_collected(path) or file_kinds.has_settings_inside(path)
        is_configuration = file_kinds.is_configuration(path, [self._case.command])
        return change.is_new and not (is_for_a_runner or is_configuration or path.startswith(beside_tests))

    def _fault_in(self, run: Run) -> Cause:
        """Code can skip the test that calls it, or end the runner with success, so the passes are counted too."""
        if not run.has_passed:
            return Cause(Verdict.FIXS_TESTS_FAIL(), run.remark)
        needed = self._case.must_pass
        return Verdict.TESTS_LEFT_OUT(passed=run.passed, needed=needed) if run.passed < needed else Cause()

    def _count_needed(self, runner: Runner, tests: Collection[ChangedFile]) -> int:
        """Leaves out the tests that only the real fix's code brings along, such as those in its documentation."""
        case, command = self._case, Command(self._case.command)
        with runner.afresh():  # the proof has made both runs
            fixed = runner.run(Version(case.commit), command)
            unfixed = runner.run(Version(changed_files.applied(self._kept, case.base, tests)), command)
        has_run = unfixed.failing and not (unfixed.does_not_load or unfixed.is_cut_short)
        return min(fixed.passed, unfixed.passed + len(unfixed.failing)) if has_run else fixed.passed

    def _test_changes(self, commit: str, commands: list[str]) -> list[ChangedFile]:
        """Returns what the commit does to tests, to their helpers and to their configuration."""
        tests = set(changed_tests.find(self._kept, [self._case.base], commit, commands).everything)
        changes = changed_files.between(self._kept, self._case.base, commit)
        return [each for each in changes if each in tests or each.path.startswith(self._test_directories)]
