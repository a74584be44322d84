"""Recognising a commit that a rebase, a cherry-pick or an amend made from another: it keeps the author and the date."""

from collections.abc import Collection
from pathlib import Path

from executor.git.command import git_bytes, rev_list


def originals_of(
    repository: Path, commits: Collection[str], among: Collection[str], *, strictly: bool = False
) -> dict[str, str]:
    """Maps each of the commits that was made from one of `among` to that one. `strictly` needs only author and date."""
    if not (commits and among):
        return {}
    by_author: dict[str, list[str]] = {}
    for sha, author in _authors(repository, among):
        by_author.setdefault(author, []).append(sha)
    found = {}
    for sha, author in _authors(repository, commits):
        candidates = [each for each in by_author.get(author, []) if each != sha]
        # One author can make several commits in a second.
        same = [each for each in candidates if is_same_change(repository, each, sha)]
        same = same or [each for each in candidates if _message(repository, each) == _message(repository, sha)]
        if same := same or (candidates if strictly else []):
            found[sha] = same[0]
    return found


def is_same_change(repository: Path, one: str, other: str) -> bool:
    """Whether two commits add and remove the same lines. An empty commit and a merge are like no other."""
    first = _patch_id(repository, one)
    return bool(first) and first == _patch_id(repository, other)


def _authors(repository: Path, commits: Collection[str]) -> list[tuple[str, str]]:
    lines = rev_list(repository, commits, "--no-walk", "--no-commit-header", "--format=%H %at %ae", without=[])
    return [(sha, author) for sha, _, author in (line.partition(" ") for line in lines)]


def _message(repository: Path, commit: str) -> bytes:
    return git_bytes(repository, "log", "-1", "--format=%B", commit)


def _patch_id(repository: Path, commit: str) -> bytes:
    patch = git_bytes(repository, "diff-tree", "--patch", "--unified=0", "--full-index", "--root", commit)
    return git_bytes(repository, "patch-id", "--stable", stdin=patch).partition(b" ")[0]
