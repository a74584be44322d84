"""The second account, which alone may merge."""

from dataclasses import dataclass
from typing import Protocol

from superagent.core.ports.events import Actor


@dataclass(frozen=True)
class Verdict:
    """A reviewer's latest approval or request for changes, unless it was dismissed."""

    reviewer: Actor  # `is_agent` stands for the second account too
    approves: bool
    sha: str
    can_write: bool


@dataclass(frozen=True)
class Requirements:
    """What the base branch's protection asks of reviews."""

    approvals: int = 0
    of_named_people: bool = False  # code owners, or nobody knows whose
    met: bool = True  # in the Forge's own view, which may count approvals of earlier commits


class Merger(Protocol):
    def verdicts(self, thread_key: str) -> list[Verdict]: ...

    def requirements(self, thread_key: str) -> Requirements:
        """Unlike other reads, this costs quota even if nothing has changed."""

    def enable(self, thread_key: str, sha: str) -> None:
        """Have this head, and no other, merged once the branch's protection allows. Safe to repeat."""
