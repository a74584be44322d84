"""The files in which two commits differ, and commits that have only some of those differences."""

import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from executor.git.command import git_bytes
from executor.git.merge_trees import commit_of

ABSENT = "000000"


@dataclass(frozen=True)
class ChangedFile:
    path: str  # bytes that are not UTF-8 are lone surrogates
    old_mode: str
    new_mode: str
    old_blob: str
    new_blob: str

    @property
    def is_new(self) -> bool:
        return self.old_mode == ABSENT

    @property
    def is_removed(self) -> bool:
        return self.new_mode == ABSENT

    def undone(self) -> "ChangedFile":
        return ChangedFile(self.path, self.new_mode, self.old_mode, self.new_blob, self.old_blob)


def between(repository: Path, old: str, new: str) -> list[ChangedFile]:
    listing = git_bytes(repository, "diff", "--raw", "--no-abbrev", "--no-renames", "-z", old, new)
    fields = os.fsdecode(listing).split("\0")
    return [ChangedFile(path, *facts[1:].split()[:4]) for facts, path in zip(fields[::2], fields[1::2], strict=False)]


def applied(repository: Path, commit: str, changes: Iterable[ChangedFile]) -> str:
    """Returns a commit on top of this one, with these changes. No ref leads to it."""
    ordered = sorted(changes, key=lambda each: not each.is_removed)  # a file may give way to a directory
    if not (entries := "".join(f"{each.new_mode} {each.new_blob}\t{each.path}\0" for each in ordered)):
        return commit
    with tempfile.TemporaryDirectory() as scratch:
        index = {"GIT_INDEX_FILE": f"{scratch}/index"}
        git_bytes(repository, "read-tree", commit, variables=index)
        git_bytes(repository, "update-index", "-z", "--index-info", stdin=os.fsencode(entries), variables=index)
        tree = git_bytes(repository, "write-tree", variables=index).decode().strip()
    return commit_of(repository, tree, "-p", commit)
