"""What a repository's CI says of a commit."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol


class CheckState(StrEnum):
    FAILED = "failed"
    PENDING = "pending"
    CANCELLED = "cancelled"  # by a person, or because of another check; any other cancelled check has failed
    SKIPPED = "skipped"
    PASSED = "passed"


@dataclass(frozen=True)
class Check:
    name: str
    state: CheckState
    url: str = ""
    reason: str = ""  # a sentence of the host's, where the state alone would mislead
    output: str = ""
    handle: str = ""  # what `Checks` needs to find this result again; a rerun's result has another
    ended: str = ""  # differs between two results under one handle
    is_copy: bool = False  # the rerun of another check gave this result a new handle
    rerun_handle: str = ""  # empty unless this kind of check has a rerun; the account may still lack the right

    def is_result(self, handle: str, ended: str) -> bool:
        """Returns whether this is the result that was seen before under its name, and not that of a later run."""
        return ended == self.ended and (handle == self.handle or self.is_copy)


@dataclass(frozen=True)
class CheckList:
    checks: list[Check]
    gaps: list[str]  # the reasons why some checks could not be read

    @property
    def failed(self) -> list[Check]:
        return [each for each in self.checks if each.state is CheckState.FAILED]

    @property
    def is_green(self) -> bool:
        return all(each.state in {CheckState.PASSED, CheckState.SKIPPED} for each in self.checks)


@dataclass(frozen=True)
class CheckDetails:
    """What a check left behind, without known secrets."""

    annotations: str = ""
    log: str = ""
    clean_up: str = ""  # the rest of the log, in which the runner only tidies up
    gap: str = ""  # why the log cannot be read


class Checks(Protocol):
    def of(self, sha: str) -> CheckList:
        """Returns the latest result of each check of the commit. A refused read becomes a gap, and is not raised."""

    def details(self, check: Check) -> CheckDetails:
        """Returns the check's annotations and log. A failure to read them is told in the result, and is not raised."""

    def rerun(self, check: Check) -> bool:
        """Run the check again, or return False if the run that it is part of has yet to end. Not safe to repeat."""
