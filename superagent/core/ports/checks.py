"""What a repository's CI says of a commit."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol


class CheckState(StrEnum):
    FAILED = "failed"
    PENDING = "pending"
    SKIPPED = "skipped"  # or cancelled: it ended with no verdict
    PASSED = "passed"


@dataclass(frozen=True)
class Check:
    name: str
    state: CheckState
    url: str = ""
    output: str = ""
    handle: str = ""  # what `details` needs


@dataclass(frozen=True)
class CheckList:
    checks: list[Check]
    gaps: list[str]  # why some could not be read

    @property
    def failed(self) -> list[Check]:
        return [each for each in self.checks if each.state is CheckState.FAILED]


class Checks(Protocol):
    def of(self, sha: str) -> CheckList:
        """The latest result of each check. A refusal is a gap in the list, and no failure."""

    def details(self, check: Check, longest: int) -> str:
        """Where a check failed and the end of its log, in about this many characters, or why they cannot be read."""
