"""What keeps commits from being pushed. Every new commit is looked at: a secret added and removed again still leaks."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from executor.git.bundle import Received
from executor.git.command import git_stream


def objection(received: Received, *, protected_paths: Sequence[str], secrets: Sequence[str]) -> str | None:
    """Why these commits must not go out, worded for a person, or None."""
    if path := next((path for path in _changed_paths(received) if _is_protected(path, protected_paths)), None):
        return (
            f"The change touches `{path}`, which is protected, so it was kept but not pushed. "
            "A person has to make that change, or take the path out of the Source's `protected_paths`."
        )
    if _holds_any(received, [secret.encode() for secret in secrets]):
        return "A commit contains one of the configured secrets, so the change was kept but not pushed."
    return None


def _is_protected(path: str, protected_paths: Sequence[str]) -> bool:
    """A path at, under or above a protected one: a link in a parent directory's place redirects what is below it."""
    changed = f"{path.casefold()}/"
    protected = [f"{each.casefold().removeprefix('./').strip('/')}/" for each in protected_paths]
    return any(changed.startswith(each) or each.startswith(changed) for each in protected)


def _changed_paths(received: Received) -> list[str]:
    # For a merge, --remerge-diff lists only what differs from git's own merge of its parents: what came with the
    # default branch is not ours. It passes over merges of three parents or more, which are compared with their first.
    paths: list[str] = []
    for commits in (["--max-parents=2", "--remerge-diff"], ["--min-parents=3", "--diff-merges=first-parent"]):
        listing = ["--format=", "--name-only", "--no-renames", "--root", "-z"]
        with (
            _feeding(received.new) as new,
            git_stream(received.repository, "log", *commits, *listing, "--stdin", stdin=new) as out,
        ):
            paths += out.read().decode(errors="replace").split("\0")
    return [path.lstrip("\n") for path in paths if path.strip("\n")]


def _holds_any(received: Received, secrets: list[bytes]) -> bool:
    """Searches the new objects themselves: files, their names, and commit messages."""
    overlap = max(map(len, secrets), default=0)
    with (
        _feeding(received.new) as new,
        git_stream(received.repository, "rev-list", "--objects", "--no-object-names", "--stdin", stdin=new) as names,
        git_stream(received.repository, "cat-file", "--batch", stdin=names) as contents,
    ):
        window = b""
        while chunk := contents.read(1 << 20):
            window = window[-overlap:] + chunk
            if any(secret in window for secret in secrets):
                return True
    return False


@contextmanager
def _feeding(text: str) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as file:
        file.write(text.encode())
        file.seek(0)
        yield file
