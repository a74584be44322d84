"""Finding the commits that may be fixes: those that change both code and tests, and not too much."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from executor.evidence import changed_files, file_kinds
from executor.git.command import git, git_bytes, rev_list
from superagent.config.redaction import redact
from superagent.config.text import one_line, shorten, storable
from superagent.core.rehearsals.causes import PassedOver
from superagent.core.rehearsals.limits import MOST_CODE_LINES, MOST_COMMITS, MOST_FILES

LONGEST_TITLE, LONGEST_MESSAGE = 200, 30_000
MOST_MERGED = 50
# Documents, lock files and CI's settings are neither code nor tests.
_NEITHER = re.compile(
    r"(?i)(?:\.(?:md|rst|adoc|lock)|-lock\.(?:json|yaml)|npm-shrinkwrap\.json|go\.sum)$|^\.github/"
    r"|(?:^|/)(?:changelog|changes|news|history|authors)(?:\.txt)?$"
)
# Many fixes do not call themselves one, so only a commit that says it is something else is passed over.
_OTHER_WORK = re.compile(
    r"(?i)(?:feat(?:ure)?|chore|style|build|ci|docs|perf)(?:\([^)]*\))?!?:"
    r"|(?:refactor|deprecate|rename|bump|revert|add support for)\b"
)
_SAYS_FIX = re.compile(r"(?i)\b(?:fix|bug)")


@dataclass(frozen=True)
class PastFix:
    commit: str
    base: str
    position: int


@dataclass(frozen=True)
class Description:
    title: str
    message: str  # for a merge, what its commits say too
    references: str  # the same with git's own line for a merge, which names the pull request
    begun_at: datetime  # when the first of its commits was written
    committed_at: datetime


class PastFixes:
    """The candidates in a commit's history, newest first. A merge is one candidate, unless it is too large."""

    def __init__(self, repository: Path, head: str) -> None:
        self._repository, self._looked_at = repository, 0
        self.passed_over: Counter[PassedOver] = Counter()  # of the commits that have been looked at
        self.found = self._along(head)

    def _along(self, tip: str, without: str | None = None) -> Iterator[PastFix]:
        options = ("--first-parent", "--parents", f"--max-count={MOST_COMMITS}")
        for commit, *parents in map(str.split, rev_list(self._repository, [tip], *options, without=[without])):
            if self._looked_at == MOST_COMMITS:
                return
            self._looked_at += 1
            reason = self._reason_to_pass_over(parents[0], commit) if parents else PassedOver.WITHOUT_PARENT
            if not reason:
                yield PastFix(commit, parents[0], position=self._looked_at - 1)
            elif reason is PassedOver.TOO_LARGE_FOR_A_FIX and parents[1:] and not without:
                yield from self._along(parents[1], without=parents[0])  # such as a release of a development branch
            else:
                self.passed_over[reason] += 1

    def _reason_to_pass_over(self, base: str, commit: str) -> PassedOver | None:
        changes = changed_files.between(self._repository, base, commit)
        written = (each.path for each in changes if not (each.is_removed or each.path.startswith(".github/")))
        if not any(map(file_kinds.is_test, written)):
            return PassedOver.WITHOUT_TESTS
        paths = [each.path for each in changes if not _NEITHER.search(each.path)]
        if not (code := {path for path in paths if not file_kinds.is_test(path)}):
            return PassedOver.WITHOUT_CODE
        if len(paths) > MOST_FILES:
            return PassedOver.TOO_LARGE_FOR_A_FIX
        counts = os.fsdecode(git_bytes(self._repository, "diff", "--numstat", "--no-renames", "-z", base, commit))
        rows = (row.split("\t", 2) for row in counts.split("\0") if row)
        lines = sum(int(count) for *both, path in rows if path in code for count in both if count.isdecimal())
        if lines > MOST_CODE_LINES:
            return PassedOver.TOO_LARGE_FOR_A_FIX
        message = git(self._repository, "log", "-1", "--format=%B", commit).strip()
        title = (_without_merge_line(message) or message).partition("\n")[0]
        return PassedOver.SAYS_IT_IS_NO_FIX if _OTHER_WORK.match(title) and not _SAYS_FIX.search(title) else None


def describe(repository: Path, fix: PastFix) -> Description:
    merged = rev_list(repository, [fix.commit], "--no-merges", "--reverse", without=[fix.base])[:MOST_MERGED]
    commits = list(dict.fromkeys([fix.commit, *merged]))
    listing = git(repository, "log", "--no-walk=unsorted", "-z", "--format=%at %ct %B", *commits)
    rows = [row.split(" ", 2) for row in listing.split("\0") if row]
    messages = [storable(text).strip() for _, _, text in rows]
    references = redact("\n\n".join(messages))
    if fix.commit not in merged:
        messages[0] = _without_merge_line(messages[0])
    message = shorten(redact("\n\n".join(dict.fromkeys(filter(None, messages)))), LONGEST_MESSAGE)
    return Description(
        title=one_line(message.partition("\n")[0], LONGEST_TITLE) or fix.commit[:12],
        message=message,
        references=shorten(references, LONGEST_MESSAGE),
        begun_at=min(_moment(written) for written, _, _ in rows),
        committed_at=_moment(rows[0][1]),
    )


def _without_merge_line(message: str) -> str:
    return message.partition("\n")[2].strip() if message.startswith("Merge ") else message


def _moment(stamp: str) -> datetime:
    """A commit's author may have given any time."""
    now = datetime.now(UTC)
    return datetime.fromtimestamp(min(int(stamp), now.timestamp()), UTC) if stamp.isdecimal() else now
