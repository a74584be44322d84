"""How far a new installation is: the probes' results, the project's tests, and whether a mention has been heard."""

from dataclasses import dataclass
from typing import Literal

from django.db import transaction

from sources.operator.messages import workplaces
from superagent.config.causes import Cause
from superagent.core.causes import ProbeCause
from superagent.ops import audit
from superagent.ops.configuration import documents
from superagent.ops.models import FirstRunEnd, ProbeResult
from superagent.ops.setup import first_mention, probe_runs, project_tests
from superagent.ops.setup.first_mention import Mention
from superagent.ops.setup.project_tests import Outcome
from superagent.work.models import Work

MOST_TEST_RUNS_UNASKED = 3


@dataclass(frozen=True)
class Step:
    state: Literal["untested", "running", "passed", "failed"] | Outcome
    detail: str = ""
    mention: Mention | None = None

    @property
    def is_done(self) -> bool:
        """Whether the step needs no more attention. A repository without tests leaves nothing to put right."""
        return self.state in {"passed", Outcome.NONE_FOUND}


def steps() -> dict[str, Step]:
    """Returns the checklist's steps by name. A probe's result counts only while its settings are unchanged."""
    document = documents.current()
    # Read first: a probe stores its result before its work goes.
    running = dict(Work.objects.filter(kind="probe").values_list("key", "error"))
    results = ProbeResult.objects.in_bulk()
    found = {}
    for name, probe in probe_runs.by_name().items():
        if name in running:
            found[name] = Step("running", _broken_off(running[name]))
        elif (result := results.get(name)) and result.basis == probe.basis(document):
            found[name] = Step("passed" if result.passed else "failed", result.detail)
        else:
            found[name] = Step("untested")
    return found | {"tests": _tests(), "request": _request()}


@transaction.atomic
def try_new_repositories(kind: str) -> None:
    """Run what a new Source lets the checklist try. Test runs take slots, so many are left for a person to start."""
    probe_runs.request(kind)
    untested = [each.source for each in project_tests.statuses(workplaces()) if each.outcome is Outcome.UNTESTED]
    for source in untested if len(untested) <= MOST_TEST_RUNS_UNASKED else ():
        project_tests.request_test_run(source)


def is_offered() -> bool:
    """Whether to offer the checklist: until the agent has worked, with whatever settings, or an admin hides it.

    The project's tests do not count: their result goes with each new set-up, which would bring the offer back.
    """
    if FirstRunEnd.objects.exists():
        return False
    passed = ProbeResult.objects.filter(passed=True).count() == len(probe_runs.by_name())
    return not (passed and first_mention.was_ever_heard())


@transaction.atomic
def end(*, by: str) -> None:
    if FirstRunEnd.objects.get_or_create(id=1)[1]:
        audit.record(by, "end-first-run")


def _tests() -> Step:
    if not (statuses := project_tests.statuses(workplaces())):
        return Step("untested")
    outcomes = {each.outcome for each in statuses}
    lines = (Cause(f"{each.source}:", each.sentence, _broken_off(each.error)) for each in statuses)
    detail = "" if outcomes == {Outcome.UNTESTED} else Cause.of_lines(lines)
    return Step(next(each for each in Outcome if each in outcomes), detail)


def _broken_off(error: str) -> str:
    return Cause(ProbeCause.TRIED_AGAIN(), error) if error else ""


def _request() -> Step:
    mention = first_mention.most_telling()
    return Step(mention.state, mention=mention) if mention else Step("untested")
