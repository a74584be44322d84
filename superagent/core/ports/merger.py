"""The interface to the second account, which alone may merge."""

from dataclasses import dataclass
from typing import Protocol

from superagent.core.ports.events import Actor


@dataclass(frozen=True)
class ReviewerVerdict:
    """A reviewer's latest approval or request for changes, unless it was dismissed."""

    reviewer: Actor  # `is_agent` is true for the second account too
    approves: bool
    sha: str
    can_write: bool


@dataclass(frozen=True)
class Requirements:
    """What the base branch's protection asks of reviews."""

    approvals: int = 0
    of_named_people: bool = False  # whether the approvals must be code owners', or it is unknown whose they must be
    met: bool = True  # whether the Forge itself finds them met; it may count approvals of earlier commits


class Merger(Protocol):
    def verdicts(self, thread_key: str) -> list[ReviewerVerdict]: ...

    def requirements(self, thread_key: str) -> Requirements:
        """Returns what protection asks of this pull request. Unlike other reads, this always costs quota."""

    def enable(self, thread_key: str, sha: str) -> bool:
        """Have this head, and no other, merged once the branch's protection allows. Must be safe to repeat.

        Returns False, and does nothing, if the repository has no auto-merge.
        """

    def is_mergeable(self, thread_key: str) -> bool:
        """Returns whether the Forge sees nothing in the way of a merge now. The second account might bypass that."""

    def merge(self, thread_key: str, sha: str) -> None:
        """Merge this head, and no other, or put it in the branch's merge queue if there is one."""

    def is_queued(self, thread_key: str) -> bool:
        """Returns whether the pull request is in a merge queue, where its auto-merge shows as off. This costs quota."""
