"""Which lines a diff shows. Only those of a pull request's diff can take an inline comment."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from executor.git.command import git, git_stream

_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--find-renames")
_HEADER = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


@dataclass(frozen=True)
class Hunk:
    """The numbers of its lines before and after the change, with the unchanged lines around them."""

    old: range
    new: range


def of_files(repository: Path, paths: Collection[str], *, base: str, head: str) -> dict[str, list[Hunk]]:
    """Returns the hunks of those of the files that `head` has changed since it left `base`. Raises GitError."""
    span = f"{base}...{head}"
    changed = (names for names in _changed_files(repository, span) if names[-1] in paths)
    return {names[-1]: list(_hunks(repository, "--unified=3", span, "--", *names)) for names in changed}


def between(repository: Path, old_blob: str, new_blob: str) -> list[Hunk]:
    """Returns only the changed lines of two files. An empty range starts at the line after which the change is."""
    return list(_hunks(repository, "--unified=0", old_blob, new_blob))


def _changed_files(repository: Path, span: str) -> Iterator[list[str]]:
    """Yields each file's name, after its old name if it was renamed."""
    fields = iter(git(repository, *_DIFF, "--name-status", "-z", span, "--").split("\0")[:-1])
    for status in fields:
        yield [next(fields) for _ in range(2 if status.startswith("R") else 1)]


def _hunks(repository: Path, *arguments: str) -> Iterator[Hunk]:
    with git_stream(repository, "--literal-pathspecs", *_DIFF, *arguments) as patch:
        for header in filter(None, map(_HEADER.match, patch)):
            old, old_count, new, new_count = map(int, header.groups(b"1"))
            yield Hunk(range(old, old + old_count), range(new, new + new_count))
