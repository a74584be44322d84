"""How far a new installation is: the probes' results, the project's tests, and whether a request has been answered."""

from dataclasses import dataclass
from typing import Literal

from django.db import transaction

from sources.operator.messages import workplaces
from superagent.config.causes import Cause
from superagent.core.tickets.models import Report, Ticket
from superagent.core.tickets.stage import Status
from superagent.ops import audit
from superagent.ops.configuration import documents
from superagent.ops.models import FirstRunEnd, ProbeResult
from superagent.ops.setup import probe_runs, project_tests
from superagent.ops.setup.project_tests import Outcome
from superagent.work.models import Work


@dataclass(frozen=True)
class Step:
    state: Literal["untested", "running", "passed", "failed"] | Outcome
    detail: str = ""

    @property
    def is_done(self) -> bool:
        """Whether the step needs no more attention. A repository without tests leaves nothing to put right."""
        return self.state in {"passed", Outcome.NONE_FOUND}


def steps() -> dict[str, Step]:
    """Returns the checklist's steps by name. A probe's result counts only while its settings are unchanged."""
    document = documents.current()
    # Read first: a probe stores its result before its work goes.
    work = list(Work.objects.filter(kind__in=["probe", "eval", "turn"]).values_list("kind", "key", "error"))
    running = {key: error for kind, key, error in work if kind == "probe"}
    results = ProbeResult.objects.in_bulk()
    found = {}
    for name, probe in probe_runs.by_name().items():
        if name in running:
            found[name] = Step("running", running[name])
        elif (result := results.get(name)) and result.basis == probe.basis(document):
            found[name] = Step("passed" if result.passed else "failed", result.detail)
        else:
            found[name] = Step("untested")
    return found | {"tests": _tests(), "request": _request(is_under_way=len(work) > len(running))}


def latest_ticket() -> Ticket | None:
    return Ticket.objects.select_related("report").order_by("id").last()


def is_offered() -> bool:
    """Whether to offer the checklist: until the agent has worked, with whatever settings, or an admin hides it.

    The project's tests do not count: their result goes with each new set-up, which would bring the offer back.
    """
    hidden, answered = FirstRunEnd.objects.exists(), _is_answered()
    passed = ProbeResult.objects.filter(passed=True).count() == len(probe_runs.by_name())
    return not hidden and not (answered and passed)


@transaction.atomic
def end(*, by: str) -> None:
    if FirstRunEnd.objects.get_or_create(id=1)[1]:
        audit.record(by, "end-first-run")


def _tests() -> Step:
    if not (statuses := project_tests.statuses(workplaces())):
        return Step("untested")
    outcomes = {each.outcome for each in statuses}
    lines = (Cause(f"{each.source}:", each.sentence, each.error) for each in statuses)
    detail = "" if outcomes == {Outcome.UNTESTED} else Cause.of_lines(lines)
    return Step(next(each for each in Outcome if each in outcomes), detail)


def _is_answered() -> bool:
    return Report.objects.filter(status=Status.READY).exists()


def _request(*, is_under_way: bool) -> Step:
    ticket = latest_ticket()
    if _is_answered():
        return Step("passed")
    if is_under_way:
        return Step("running")
    if ticket and ticket.report and ticket.report.status in {Status.BLOCKED, Status.FAILED}:
        return Step("failed", ticket.report.summary)
    return Step("untested")
