"""A repository's workflow runs. Their jobs are check runs, which `Ci.run` reports."""

import zlib
from typing import TYPE_CHECKING

from superagent.demo.standins.exchange import Json
from superagent.demo.standins.github.rest import shapes
from superagent.demo.standins.github.site import now
from superagent.demo.standins.github.webhooks import Delivery

if TYPE_CHECKING:
    from superagent.demo.standins.github.repository import Repository

_LINKS = ("jobs", "logs", "check_suite", "artifacts", "cancel", "rerun", "workflow")


def start_run(repository: "Repository", name: str, branch: str = "", event: str = "push") -> Json:
    """Start a run of the workflow, by default on the default branch. It has no job yet."""
    with repository.site.lock:
        id, branch = repository.site.next_id(), branch or repository.default_branch
        url = f"{repository.url}/actions/runs/{id}"
        run: Json = {
            "id": id,
            "node_id": f"WFR_{id}",
            "name": name,
            "display_title": name,
            "path": f".github/workflows/{name}.yml",
            "workflow_id": zlib.crc32(name.encode()),
            "check_suite_id": repository.site.next_id(),
            "run_number": 1 + sum(each["name"] == name for each in repository.workflow_runs),
            "run_attempt": 1,
            "event": event,
            "status": "in_progress",
            "conclusion": None,
            "head_branch": branch,
            "head_sha": repository.head(branch),
            "head_commit": None,
            "pull_requests": [],
            "url": url,
            "html_url": f"{repository.html_url}/actions/runs/{id}",
            **{f"{link}_url": f"{url}/{link}" for link in _LINKS},
            **dict.fromkeys(("created_at", "updated_at", "run_started_at"), now()),
            **dict.fromkeys(("repository", "head_repository"), shapes.repository(repository)),
        }
        repository.workflow_runs.append(run)
        return run


def end_run(repository: "Repository", run: Json, conclusion: str) -> Delivery:
    """End the run, and return the event for the caller to send."""
    with repository.site.lock:
        run |= {"status": "completed", "conclusion": conclusion, "updated_at": now()}
        return repository.record("workflow_run", "completed", repository.owner, workflow_run=dict(run))


def complete_run(
    repository: "Repository", name: str, conclusion: str, branch: str = "", event: str = "push"
) -> Delivery:
    """Start and end a run that has no job. Returns the event for the caller to send."""
    with repository.site.lock:
        return end_run(repository, start_run(repository, name, branch, event), conclusion)


def restart_run(run: Json) -> None:
    """Begin the run's next attempt."""
    run |= {"status": "queued", "conclusion": None, "run_attempt": run["run_attempt"] + 1, "run_started_at": now()}
