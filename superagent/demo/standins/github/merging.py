"""Whether a pull request can be merged, and auto-merge. As by GitHub's default, approvals outlast a push."""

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


def run_auto_merge(repository: "Repository") -> list[Delivery]:
    """Merge each mergeable pull request that has auto-merge on, at whatever its head is, and return the events."""
    with repository.site.lock:
        return [
            delivery
            for pull in repository.pulls
            if pull.auto_merge_by and pull.state == "open" and state_of(pull) in ("clean", "unstable")
            for delivery in pull.merge(pull.auto_merge_by)
        ]
