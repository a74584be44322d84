"""A repository's completed workflow runs."""

import zlib
from typing import TYPE_CHECKING

from superagent.demo.standins.exchange import Json
from superagent.demo.standins.github.rest import shapes
from superagent.demo.standins.github.site import now
from superagent.demo.standins.github.webhooks import Delivery

if TYPE_CHECKING:
    from superagent.demo.standins.github.repository import Repository

_LINKS = ("jobs", "logs", "check_suite", "artifacts", "cancel", "rerun", "workflow")


def complete_run(
    repository: "Repository", name: str, conclusion: str, branch: str = "", event: str = "push"
) -> Delivery:
    """End a run of the workflow, by default on the default branch. Returns the event for the caller to send."""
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
            "run_number": 1 + sum(each["name"] == name for each in repository.workflow_runs),
            "event": event,
            "status": "completed",
            "conclusion": conclusion,
            "head_branch": branch,
            "head_sha": repository.head(branch),
            "head_commit": None,
            "pull_requests": [],
            "url": url,
            "html_url": f"{repository.html_url}/actions/runs/{id}",
            **{f"{link}_url": f"{url}/{link}" for link in _LINKS},
            **dict.fromkeys(("created_at", "updated_at"), now()),
            **dict.fromkeys(("repository", "head_repository"), shapes.repository(repository)),
        }
        repository.workflow_runs.append(run)
        return repository.record("workflow_run", "completed", repository.owner, workflow_run=run)
