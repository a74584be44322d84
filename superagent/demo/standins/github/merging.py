"""Whether a pull request can be merged, auto-merge and the merge queue. Approvals outlast a push, as by default."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from superagent.demo.standins.exchange import Json
from superagent.demo.standins.github.git.bare import GitError
from superagent.demo.standins.github.webhooks import Delivery

if TYPE_CHECKING:
    from superagent.demo.standins.github.issues import Pull
    from superagent.demo.standins.github.repository import Repository


@dataclass
class Protection:
    """What every pull request needs before it is merged."""

    approvals: int = 0
    checks: Sequence[str] = ()
    allows_auto_merge: bool = True
    queue: "list[Pull] | None" = None
    """The pull requests in the merge queue, or None if there is no queue. Nothing leaves it by itself."""


def mergeability(pull: "Pull") -> Json:
    """Returns the fields on mergeability; none at the first look, nor at the first after the head or base moved."""
    if pull.state != "open":
        return {}
    commits = (pull.head_sha, pull.repository.head(pull.base))
    if pull.mergeability_asked_for != commits:
        pull.mergeability_asked_for = commits
        return {}
    state = state_of(pull)
    return {"mergeable": state != "dirty", "mergeable_state": state}


def state_of(pull: "Pull") -> str:
    try:
        pull.repository.bare.git("merge-tree", "--write-tree", f"refs/heads/{pull.base}", pull.head_sha)
    except GitError:
        return "dirty"
    passed, required = pull.repository.ci.results(pull.head_sha), pull.repository.protection.checks
    if pull.draft or review_decision(pull) not in (None, "APPROVED") or not all(map(passed.get, required)):
        return "blocked"
    return "clean" if all(passed.values()) else "unstable"


def review_decision(pull: "Pull") -> str | None:
    if not (required := pull.repository.protection.approvals):
        return None
    states = list({each.user: each.state for each in pull.reviews if each.state != "COMMENTED"}.values())
    if "CHANGES_REQUESTED" in states:
        return "CHANGES_REQUESTED"
    return "APPROVED" if states.count("APPROVED") >= required else "REVIEW_REQUIRED"


def is_queued(pull: "Pull") -> bool:
    return pull in (pull.repository.protection.queue or [])


def run_auto_merge(repository: "Repository") -> list[Delivery]:
    """Merge or queue each mergeable pull request that has auto-merge on, at any head, and return the events."""
    deliveries: list[Delivery] = []
    with repository.site.lock:
        for pull in repository.pulls:
            if not (pull.auto_merge_by and pull.state == "open" and state_of(pull) in ("clean", "unstable")):
                continue
            if repository.protection.queue is None:
                deliveries += pull.merge(pull.auto_merge_by)
            else:
                pull.auto_merge_by = None
                repository.protection.queue.append(pull)
    return deliveries
