"""What a repository's CI says of a commit."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol


class CheckState(StrEnum):
    FAILED = "failed"
    PENDING = "pending"
    SKIPPED = "skipped"  # skipped or cancelled: the check ended with no verdict
    PASSED = "passed"


@dataclass(frozen=True)
class Check:
    name: str
    state: CheckState
    url: str = ""
    output: str = ""
    handle: str = ""  # what `Checks.details` needs to find the check again


@dataclass(frozen=True)
class CheckList:
    checks: list[Check]
    gaps: list[str]  # the reasons why some checks could not be read

    @property
    def failed(self) -> list[Check]:
        return [each for each in self.checks if each.state is CheckState.FAILED]


class Checks(Protocol):
    def of(self, sha: str) -> CheckList:
        """Returns the latest result of each check of the commit. A refused read becomes a gap, and is not raised."""

    def details(self, check: Check, longest: int) -> str:
        """Returns where a check failed and its log's end, in about `longest` characters, or why they cannot be read."""
