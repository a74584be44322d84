"""Check runs, workflow runs, jobs and commit statuses as GitHub describes them, and which of them have failed."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from superagent.config.text import Text
from superagent.core.ports.checks import Check, CheckState

FAILURES = ("failure", "error", "timed_out", "startup_failure", "action_required", "stale", "cancelled")
STATES = {
    "success": CheckState.PASSED,
    **dict.fromkeys(FAILURES, CheckState.FAILED),
    **dict.fromkeys(("", "pending"), CheckState.PENDING),
}
REASONS = {
    "timed_out": "It ran out of time.",
    "startup_failure": "It could not start, which usually means that its workflow file is invalid.",
    "action_required": "It asks for something to be done.",
    "stale": "It never ended, and was given up as stale.",
    "cancelled": "It was cancelled and no newer run took its place, as happens when a job runs out of time.",
}
NO_FAILED_JOB = "No job of this run is known to have failed, as happens when its workflow file is invalid."
AWAITS_APPROVAL = "It starts only once a maintainer approves it, which you cannot do."
# GitHub says only in an annotation why it cancelled a job.
_OUT_OF_TIME = re.compile("exceeded the maximum execution time")
_CALLED_OFF = re.compile("canceled (by|because)|higher priority waiting request")


class Status(BaseModel):
    context: Text = ""
    state: Text = ""
    target_url: Text = ""
    description: Text = ""

    def check(self) -> Check:
        # A service may post the same result many times, each under a new id.
        said = hashlib.sha256(f"{self.target_url} {self.description}".encode()).hexdigest()[:16]
        state = STATES.get(self.state, CheckState.SKIPPED)
        return Check(self.context, state, self.target_url, output=self.description, handle=f"statuses/{said}")


class WorkflowRun(BaseModel):
    id: int
    name: Text = ""
    path: Text = ""
    workflow_id: int | None = None
    check_suite_id: int | None = None
    event: Text = ""
    head_branch: Text = ""
    head_sha: Text = ""
    conclusion: Text = ""
    html_url: Text = ""
    run_attempt: int | None = None
    run_started_at: Text = ""

    def is_followed_by(self, other: "WorkflowRun") -> bool:
        return other.id > self.id and (other.workflow_id or other.name) == (self.workflow_id or self.name)

    def is_replaced_by(self, other: "WorkflowRun") -> bool:
        """Returns whether the other run did the same work later. One that was skipped did none."""
        same_cause = (other.event, other.head_branch) == (self.event, self.head_branch)
        return self.is_followed_by(other) and same_cause and other.conclusion != "skipped"

    def check(self) -> Check:
        name, handle = self.name or self.path, f"runs/{self.id}"
        if self.conclusion == "action_required":  # unlike a check run's, this is a run that has not begun
            return Check(name, CheckState.PENDING, self.html_url, AWAITS_APPROVAL, handle=handle)
        state = STATES.get(self.conclusion, CheckState.SKIPPED)
        reason = NO_FAILED_JOB if self.conclusion == "failure" else REASONS.get(self.conclusion, "")
        return Check(
            name, state, self.html_url, reason, self.path, handle, str(self.run_attempt), rerun_handle=f"{handle}/rerun"
        )


class _Step(BaseModel):
    name: Text = ""
    conclusion: Text = ""


class CheckRun(BaseModel):
    """A check run, or a job of GitHub Actions, which has the id of its check run and no output."""

    id: int = 0
    name: Text = ""
    conclusion: Text = ""
    html_url: Text = ""
    completed_at: Text = ""
    suite: int | None = Field(None, validation_alias=AliasChoices(AliasPath("check_suite", "id"), "run_id"))
    app: Text = Field("", validation_alias=AliasPath("app", "slug"))
    title: Text = Field("", validation_alias=AliasPath("output", "title"))
    summary: Text = Field("", validation_alias=AliasPath("output", "summary"))
    text: Text = Field("", validation_alias=AliasPath("output", "text"))
    annotations: int | None = Field(None, validation_alias=AliasPath("output", "annotations_count"))
    steps: list[_Step] | None = None

    def check(self, run: WorkflowRun | None) -> Check:
        is_job = bool(run) or self.app in {"", "github-actions"}
        steps = [f"Step {each.name!r}: {each.conclusion}" for each in self.steps or [] if each.conclusion in FAILURES]
        return Check(
            name=self.name,
            state=STATES.get(self.conclusion, CheckState.SKIPPED),
            url=self.html_url,
            reason=REASONS.get(self.conclusion, ""),
            output="\n".join(filter(None, [self.title, self.summary, self.text, *steps])),
            handle=f"{'jobs' if is_job else 'check-runs'}/{self.id}",
            ended=self.completed_at,
            is_copy=bool(run and (run.run_attempt or 1) > 1 and self.completed_at < run.run_started_at),
            rerun_handle=f"jobs/{self.id}/rerun" if is_job else "",
        )


def judge_run(
    run: WorkflowRun, jobs: Sequence[CheckRun], runs: Sequence[WorkflowRun], annotations_of: Callable[[int], str]
) -> list[Check]:
    """Returns the checks of a run's jobs. The run is a check too if it fails or goes on while no job shows that."""
    has_successor = any(run.is_followed_by(each) and each.conclusion != "skipped" for each in runs)
    standing = [each for each in latest(jobs) if not (has_successor and each.conclusion == "cancelled")]
    checks, own = [_judge(each, run, standing, annotations_of) for each in standing], run.check()
    if any(each.state is CheckState.CANCELLED for each in checks):  # a job's own rerun would leave these cancelled
        checks = [replace(each, rerun_handle=f"runs/{run.id}/rerun-failed-jobs") for each in checks]
    if run.conclusion == "cancelled" and (jobs or has_successor):
        return checks
    is_shown = any(STATES.get(each.conclusion) is own.state for each in jobs) or (
        jobs and own.reason == AWAITS_APPROVAL
    )
    return checks if is_shown or (jobs and own.state in {CheckState.PASSED, CheckState.SKIPPED}) else [*checks, own]


def judge_others(check_runs: Sequence[CheckRun], annotations_of: Callable[[int], str]) -> list[Check]:
    """Returns the checks of check runs that belong to no known workflow run."""
    newest = {each.name: each.id for each in sorted(check_runs, key=lambda each: each.id)}
    standing = [each for each in latest(check_runs) if each.conclusion != "cancelled" or each.id == newest[each.name]]
    return [_judge(each, None, standing, annotations_of) for each in standing]


def latest(check_runs: Sequence[CheckRun]) -> list[CheckRun]:
    return list({(each.name, each.suite): each for each in sorted(check_runs, key=lambda each: each.id)}.values())


def _judge(
    job: CheckRun, run: WorkflowRun | None, others: Sequence[CheckRun], annotations_of: Callable[[int], str]
) -> Check:
    """A cancelled job has failed, unless a person, a newer run or the failure of its matrix called it off."""
    check = job.check(run)
    if job.conclusion != "cancelled":
        return check
    said = annotations_of(job.id) if job.annotations else ""
    matrix = [each for each in others if (each.suite, _stem(each)) == (job.suite, _stem(job))]
    is_called_off = _CALLED_OFF.search(said) or any(each.conclusion == "failure" for each in matrix)
    if is_called_off and not _OUT_OF_TIME.search(said):
        return replace(check, state=CheckState.CANCELLED, reason="")
    return replace(check, output=check.output or said)


def _stem(job: CheckRun) -> str:
    """Returns the job's name without its matrix's values, which GitHub adds in parentheses."""
    return job.name.partition(" (")[0]
