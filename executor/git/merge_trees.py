"""Merging in a bare repository, with no working tree."""

from pathlib import Path

from executor.git.command import GitError, git, git_bytes

_NOBODY = {"user.name": "nobody", "user.email": "nobody@invalid"}


class Conflict(Exception):
    """Both sides changed the same lines."""


def tree_of(repository: Path, commit: str) -> str:
    return git(repository, "rev-parse", f"{commit}^{{tree}}")


def merged(repository: Path, ours: str, theirs: str) -> str:
    """Returns the tree of the two commits' merge. Raises Conflict."""
    try:
        return git(repository, "merge-tree", "--write-tree", ours, theirs)
    except GitError as error:
        if "CONFLICT" in error.output or "unrelated histories" in error.output:
            raise Conflict from error
        if "usage: git merge-tree" in error.output or "unknown rev --write-tree" in error.output:
            raise GitError("This machine's git is too old to merge commits. Install git 2.38 or newer.") from error
        raise


def with_change(repository: Path, tree: str, *, before: str, after: str) -> str:
    """Returns the tree with the change between two commits applied to it. Raises Conflict."""
    old, new = tree_of(repository, before), tree_of(repository, after)
    if old == new:
        return tree
    # `merge-tree` takes a merge base only from git 2.40 on, so the trees get a history that implies the right one.
    base = commit_of(repository, old)
    return merged(repository, commit_of(repository, tree, "-p", base), commit_of(repository, new, "-p", base))


def commit_of(repository: Path, tree: str, *options: str) -> str:
    return git_bytes(repository, "commit-tree", *options, tree, config=_NOBODY).decode().strip()
