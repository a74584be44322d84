"""Check runs, workflow runs and commit statuses, which GitHub keeps apart, as one list."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TypeVar
from urllib.parse import quote

from pydantic import BaseModel, RootModel, TypeAdapter

from sources.github.causes import AccessCause
from sources.github.client import refused_reads
from sources.github.client.api import PAGE_SIZE, Api
from sources.github.client.failures import NotAccessible, StillRunning
from sources.github.client.transport import parsing_reply
from sources.github.forge import job_logs
from sources.github.forge.check_results import CheckRun, Status, WorkflowRun, judge_others, judge_run
from superagent.config.causes import Cause
from superagent.config.redaction import redact
from superagent.config.text import Text
from superagent.core.ports.checks import Check, CheckDetails, CheckList
from superagent.core.ports.failures import Gone, OutsideError, Refused

M = TypeVar("M", bound=BaseModel)

MOST_PAGES = 10
MOST_ANNOTATIONS = 300


class _Annotation(BaseModel):
    path: Text = ""
    start_line: int | None = None
    annotation_level: Text = ""
    message: Text = ""


class GitHubChecks:
    def __init__(self, api: Api, source: str, rerunner: Api) -> None:
        self._api, self._source, self._rerunner = api, source, rerunner

    def of(self, sha: str) -> CheckList:
        commit = f"commits/{quote(sha, safe='')}"
        check_runs, no_check_runs = self._unless_refused(CheckRun, f"{commit}/check-runs", "check_runs")
        runs, no_runs = self._unless_refused(WorkflowRun, "actions/runs", "workflow_runs", head_sha=sha)
        statuses, no_statuses = self._unless_refused(Status, f"{commit}/status", "statuses")
        runs = [each for each in runs if each.head_sha in {sha, ""}]  # a filter that is not understood is ignored
        gaps = [f"The commit statuses cannot be read. {no_statuses}"] if no_statuses else []
        if no_check_runs:
            shown = "nor can the workflow runs" if no_runs else "so only those of GitHub Actions are shown"
            gaps.append(f"The check runs cannot be read, {shown}. {no_check_runs}")
        return CheckList([*self._judged(check_runs, runs), *(each.check() for each in statuses)], gaps)

    def details(self, check: Check) -> CheckDetails:
        kind, _, id = check.handle.partition("/")
        if kind not in {"jobs", "check-runs"}:
            return CheckDetails()
        try:
            annotations = self._annotations(int(id))
        except OutsideError as error:
            annotations = f"Its annotations cannot be read. {error}"
        try:
            address = self._api.location(f"{self._api.path}/actions/jobs/{id}/logs")
            log, clean_up = job_logs.read(address) if address else ("", "")
        except OutsideError as error:
            # A service other than GitHub Actions keeps its logs itself.
            return CheckDetails(annotations, gap=f"Its log cannot be read. {error}" if kind == "jobs" else "")
        return CheckDetails(annotations, log, clean_up)

    def rerun(self, check: Check) -> bool:
        try:
            self._rerunner.tell("POST", f"{self._api.path}/actions/{check.rerun_handle}")
        except StillRunning:
            return False
        except NotAccessible as error:
            raise Refused(Cause(AccessCause.MAY_NOT_RERUN(), error)) from error
        return True

    def _judged(self, check_runs: list[CheckRun], runs: list[WorkflowRun]) -> Iterator[Check]:
        suites = {run.check_suite_id for run in runs if run.check_suite_id}
        others = [each for each in check_runs if each.suite not in suites]
        yield from judge_others(others, self._annotations)
        names = {each.name for each in others}
        for run in sorted(runs, key=lambda run: run.id):
            if not any(map(run.is_replaced_by, runs)):
                jobs = [each for each in check_runs if each.suite and each.suite == run.check_suite_id]
                # A server may not say which run a check run belongs to, and it must not be listed twice.
                checks = judge_run(run, jobs or self._jobs(run), runs, self._annotations)
                yield from (each for each in checks if jobs or each.name not in names)

    def _jobs(self, run: WorkflowRun) -> list[CheckRun]:
        with suppress(Gone, Refused):
            return list(self._read(CheckRun, f"actions/runs/{run.id}/jobs", "jobs"))
        return []

    def _unless_refused(self, shape: type[M], path: str, key: str, **query: str) -> tuple[list[M], str]:
        """Returns the list, and why it is empty if GitHub refuses it."""
        try:
            with refused_reads.remembered(self._source, key):
                return list(self._read(shape, path, key, **query)), ""
        except (Gone, Refused) as error:
            return [], str(error)

    def _read(self, shape: type[M], path: str, key: str, **query: str) -> Iterator[M]:
        items: TypeAdapter[list[M]] = TypeAdapter(list[shape])  # type: ignore[valid-type]
        for number in range(1, MOST_PAGES + 1):
            # Each page has the total in it, so none keeps its ETag when another appears behind it.
            paging = {"per_page": str(PAGE_SIZE), "page": str(number)}
            body = self._api.get(RootModel[object], f"{self._api.path}/{path}", **query, **paging).root
            with parsing_reply(writes=False):  # a body of another shape is empty, as a server may lack the list
                results = items.validate_python(body.get(key, []) if isinstance(body, dict) else [])
            yield from results
            if len(results) < PAGE_SIZE:
                return

    def _annotations(self, check_run: int) -> str:
        """Returns a line for each annotation, failures first. Where they may not be read, there are none."""
        with suppress(Gone, Refused):
            pages = self._api.pages(_Annotation, f"{self._api.path}/check-runs/{check_run}/annotations")
            found = sorted(islice(pages, MOST_ANNOTATIONS), key=lambda each: each.annotation_level != "failure")
            return redact("\n".join(f"{each.path}:{each.start_line or 1}: {each.message}" for each in found))
        return ""
