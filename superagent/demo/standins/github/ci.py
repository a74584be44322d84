"""A repository's check runs and commit statuses. As for a fork, their events list no pull request."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from superagent.demo.standins.exchange import Json
from superagent.demo.standins.github import merging, workflows
from superagent.demo.standins.github.rest import shapes
from superagent.demo.standins.github.site import now
from superagent.demo.standins.github.webhooks import Delivery

if TYPE_CHECKING:
    from superagent.demo.standins.github.repository import Repository


@dataclass
class CheckRun:
    id: int
    sha: str
    name: str
    conclusion: str | None
    summary: str
    annotations: Sequence[tuple[str, int, str]]
    log: str | None
    within: Json | None  # the workflow run whose job it is
    signature: str = field(default_factory=lambda: secrets.token_hex(8))
    at: str = field(default_factory=now)

    @property
    def suite(self) -> int | None:
        return self.within["check_suite_id"] if self.within else None


class Ci:
    def __init__(self, repository: "Repository") -> None:
        self.repository, self.site = repository, repository.site
        self.runs: dict[tuple[str, str, int | None], CheckRun] = {}
        self.statuses: dict[tuple[str, str], Json] = {}
        """`runs` and `statuses` both hold only the latest entry for each commit and name, and check suite."""

    def run(
        self,
        sha: str,
        name: str,
        conclusion: str | None,
        *,
        summary: str = "",
        annotations: Sequence[tuple[str, int, str]] = (),
        log: str | None = None,
        within: Json | None = None,
    ) -> Delivery:
        """Report a check run, which is still going if it has no conclusion, and wait until the event is delivered."""
        with self.site.lock:
            run = CheckRun(self.site.next_id(), sha, name, conclusion, summary, annotations, log, within)
            self.runs[sha, name, run.suite] = run
            action = "completed" if conclusion else "created"
            delivery = self.repository.record("check_run", action, self.repository.owner, check_run=self.shape(run))
        return self._announce(delivery)

    def rerun(self, *jobs: CheckRun) -> None:
        """Start one run's jobs again. The new attempt holds copies of the other jobs' results, under new ids."""
        if within := jobs[0].within:
            workflows.restart_run(within)
            for key, other in self.runs.items():
                if other.within is within:
                    self.runs[key] = replace(other, id=self.site.next_id())
        for job in jobs:
            again = CheckRun(self.site.next_id(), job.sha, job.name, None, "", (), None, within)
            self.runs[job.sha, job.name, job.suite] = again

    def status(self, sha: str, context: str, state: str, description: str = "") -> Delivery:
        """Set a commit status, and wait until the event is delivered."""
        with self.site.lock:
            id = self.site.next_id()
            status = self.statuses[sha, context] = {
                "id": id,
                "node_id": f"SC_{id}",
                "url": f"{self.repository.url}/statuses/{sha}",
                "context": context,
                "state": state,
                "description": description or None,
                **dict.fromkeys(("target_url", "avatar_url")),
                **dict.fromkeys(("created_at", "updated_at"), now()),
            }
            sender = shapes.user(self.site, self.repository.owner)
            about = {"repository": shapes.repository(self.repository), "sender": sender}
            delivery = self.site.webhooks.record("status", {**status, "sha": sha, "branches": [], **about})
        return self._announce(delivery)

    def results(self, sha: str) -> dict[str, bool]:
        """Returns whether each check of the commit has passed, by the check's name."""
        runs = {run.name: run.conclusion == "success" for run in self.runs.values() if run.sha == sha}
        return runs | {name: each["state"] == "success" for (at, name), each in self.statuses.items() if at == sha}

    def shape(self, run: CheckRun) -> Json:
        url = f"{self.repository.url}/check-runs/{run.id}"
        return {
            "id": run.id,
            "node_id": f"CR_{run.id}",
            "head_sha": run.sha,
            "name": run.name,
            "status": "completed" if run.conclusion else "in_progress",
            "conclusion": run.conclusion,
            "started_at": run.at,
            "completed_at": run.at if run.conclusion else None,
            "url": url,
            "html_url": f"{self.repository.html_url}/runs/{run.id}",
            "output": {
                **dict.fromkeys(("title", "text")),
                "summary": run.summary or None,
                "annotations_count": len(run.annotations),
                "annotations_url": f"{url}/annotations",
            },
            "pull_requests": [],
            "check_suite": {"id": run.suite} if run.suite else None,
            **dict.fromkeys(("external_id", "details_url", "app")),
        }

    def job_shape(self, job: CheckRun) -> Json:
        assert job.within, "only a workflow run has jobs"
        check_run = self.shape(job)
        shared = ("id", "node_id", "head_sha", "name", "status", "conclusion", "started_at", "completed_at", "html_url")
        return {
            **{key: check_run[key] for key in shared},
            "url": f"{self.repository.url}/actions/jobs/{job.id}",
            "check_run_url": check_run["url"],
            "run_id": job.within["id"],
            "run_url": job.within["url"],
            "run_attempt": job.within["run_attempt"],
            "workflow_name": job.within["name"],
            "head_branch": job.within["head_branch"],
            "created_at": job.at,
            "labels": [],
            "steps": [],
            **dict.fromkeys(("runner_id", "runner_name", "runner_group_id", "runner_group_name")),
        }

    def _announce(self, delivery: Delivery) -> Delivery:
        self.site.webhooks.send(delivery, *merging.run_auto_merge(self.repository))
        return delivery
