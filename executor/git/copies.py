"""Recognising a commit that a rebase, a cherry-pick or an amend made from another: it keeps the author and the date."""

import tempfile
from collections.abc import Collection
from pathlib import Path

from executor.git.command import git_bytes, git_stream, rev_list


def originals_of(
    repository: Path, commits: Collection[str], among: Collection[str], *, strictly: bool = False
) -> dict[str, str]:
    """Maps each of the commits that was made from one of `among` to that one. `strictly` needs only author and date."""
    if not (commits and among):
        return {}
    by_author: dict[str, list[str]] = {}
    for sha, author in _authors(repository, among):
        by_author.setdefault(author, []).append(sha)
    alike = {
        sha: [each for each in by_author.get(author, []) if each != sha]
        for sha, author in _authors(repository, commits)
    }
    if not (alike := {sha: candidates for sha, candidates in alike.items() if candidates}):
        return {}
    # One author can make several commits in a second.
    compared = set(alike).union(*alike.values())
    changes, messages, found = _patch_ids(repository, compared), _messages(repository, compared), {}
    for sha, candidates in alike.items():
        same = [each for each in candidates if sha in changes and changes.get(each) == changes[sha]]
        same = same or [each for each in candidates if messages[each] == messages[sha]]
        if same := same or (candidates if strictly else []):
            found[sha] = same[0]
    return found


def is_same_change(repository: Path, one: str, other: str) -> bool:
    """Whether two commits add and remove the same lines. An empty commit and a merge are like no other."""
    changes = _patch_ids(repository, {one, other})
    return one in changes and changes[one] == changes.get(other)


def _authors(repository: Path, commits: Collection[str]) -> list[tuple[str, str]]:
    lines = rev_list(repository, commits, "--no-walk", "--no-commit-header", "--format=%H %at %ae", without=[])
    return [(sha, author) for sha, _, author in (line.partition(" ") for line in lines)]


def _messages(repository: Path, commits: Collection[str]) -> dict[str, bytes]:
    listed = git_bytes(repository, "log", "--no-walk", "-z", "--format=%H %B", "--stdin", stdin=_lines(commits))
    return {sha.decode(): message for sha, _, message in (entry.partition(b" ") for entry in listed.split(b"\0"))}


def _patch_ids(repository: Path, commits: Collection[str]) -> dict[str, str]:
    """Maps each of the commits that has a patch to a digest of it."""
    with tempfile.TemporaryFile() as wanted:
        wanted.write(_lines(commits))
        wanted.seek(0)
        diffing = ("diff-tree", "--stdin", "--patch", "--unified=0", "--full-index", "--root")
        with (
            git_stream(repository, *diffing, stdin=wanted) as patches,
            git_stream(repository, "patch-id", "--stable", stdin=patches) as digests,
        ):
            return {sha: digest for digest, sha in (line.decode().split() for line in digests)}


def _lines(commits: Collection[str]) -> bytes:
    return "".join(f"{each}\n" for each in commits).encode()
