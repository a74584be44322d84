"""The proof: a command that fails on the base plus only the fix's tests, and passes on the head."""

from dataclasses import replace

from executor.evidence import changed_files, changed_tests
from executor.evidence.changed_files import ChangedFile
from executor.evidence.checkouts import Version
from executor.evidence.runs import Command, Run, Runner
from executor.git.tree import Tree
from superagent.config.causes import Cause
from superagent.core.tickets.evidence_record import Proof, ProofRequest, ProofResult, Remark


def missing_tests(request: ProofRequest, head: Tree) -> list[str]:
    return [path for path in request.tests if not any(_is_within(each, path) for each in head.files)]


def prove(runner: Runner, request: ProofRequest, *, base: str, head: str) -> Proof:
    kept, command = runner.checkouts.kept, Command(request.command)
    if missing_tests(request, Tree(kept, head)):
        return _inconclusive(Remark.PROOF_TESTS_GONE())

    def on_base_with(files: list[ChangedFile]) -> Version:
        return Version(changed_files.applied(kept, base, files))

    changes = changed_files.between(kept, base, head)
    named = [each for each in changes if any(_is_within(each.path, path) for path in request.tests)]
    with runner.afresh():
        if not (fixed := runner.run(Version(head), command)).has_passed:
            return _inconclusive(fixed.remark or Remark.FAILS_ON_HEAD(), fixed)
        if not (again := runner.run(Version(head), command, attempt=2)).has_passed:
            return _inconclusive(again.remark or Remark.DOES_NOT_REPEAT(), again)
        unfixed = runner.run(version := on_base_with(named), command)
        if doubt := _unless_it_fails(unfixed, Remark.PASSES_ON_BASE()):
            return doubt
        if (again := runner.run(version, command, attempt=2)).has_passed or again.remark:
            return _inconclusive(again.remark or Remark.DOES_NOT_REPEAT(), unfixed)
        # What makes it pass may be a fixture, a removed test, another script or a package, and not the fix.
        tests = changed_tests.find(kept, [base], head, [request.command]).everything
        if (others := [each for each in tests if each not in named]) or unfixed.does_not_load:
            version = replace(on_base_with([*named, *others]), installed_from=head if unfixed.does_not_load else "")
            with_others = runner.run(version, command)
            if doubt := _unless_it_fails(with_others, Remark.PASSES_WITH_OTHER_TESTS()):
                return doubt
    remark = Remark.DOES_NOT_LOAD() if unfixed.does_not_load else Cause()
    return Proof(result=ProofResult.PROVEN, remark=remark, output=unfixed.output)


def _unless_it_fails(run: Run, if_passed: Cause) -> Proof | None:
    if run.has_passed:
        return Proof(result=ProofResult.NOT_PROVEN, remark=if_passed)
    return _inconclusive(Cause(Remark.WITHOUT_THE_FIX(), run.remark), run) if run.remark else None


def _inconclusive(remark: Cause, run: Run | None = None) -> Proof:
    return Proof(result=ProofResult.INCONCLUSIVE, remark=remark, output=run.output if run else "")


def _is_within(file: str, path: str) -> bool:
    return f"{file}/".startswith(f"{path}/")
