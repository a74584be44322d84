"""Pushing one commit, and telling what a refusal means."""

import re
from pathlib import Path

from executor.git.command import GitError, git
from superagent.config.causes import Cause
from superagent.core.ports.failures import Refused, RetryLater
from superagent.core.ports.forge import Remote
from superagent.core.tickets.speech import wording

WORKFLOWS = ".github/workflows"


class BranchMoved(RetryLater):
    """The branch is no longer where it was just seen."""


class WorkflowsRefused(Refused):
    """The token may not change workflows. To the server, a branch that lags behind in them changes them too."""


def push(kept: Path, remote: Remote, *, branch: str, sha: str, expected: str | None) -> None:
    """Move the branch only from the `expected` commit, so that nothing is undone that was done to it meanwhile."""
    ref = f"refs/heads/{branch}"
    lease = f"--force-with-lease={ref}:{expected or ''}"
    try:
        git(kept, "push", "--porcelain", lease, "--", remote.url, f"{sha}:{ref}", remote=remote)
    except GitError as error:
        # When a reply is lost, git sends the push again by itself, and reports its own first one as a conflict.
        if not _is_at(kept, remote, ref, sha):
            raise _failure(error, remote, branch) from error


def push_ref(repository: Path, remote: Remote, *, ref: str, sha: str) -> None:
    """Create a ref that is named for its commit, so that a repeat changes nothing."""
    try:
        git(repository, "push", "--porcelain", "--", remote.url, f"{sha}:{ref}", remote=remote)
    except GitError as error:
        raise _failure(error, remote, ref) from error


def _is_at(kept: Path, remote: Remote, ref: str, sha: str) -> bool:
    try:
        return git(kept, "ls-remote", "--", remote.url, ref, remote=remote).startswith(sha)
    except GitError as error:
        raise _failure(error, remote, ref) from error


def _failure(error: GitError, remote: Remote, branch: str) -> Refused | RetryLater:
    output = error.output
    if re.search(r"\[rejected\]|cannot lock ref .* but expected|reference already exists", output):
        return BranchMoved(f"The branch {branch} moved during the push.")
    if error.is_denial_by(remote) or "(permission denied)" in output:
        return Refused(wording.NO_WRITE_ACCESS.format(error=error))
    if "[remote rejected]" not in output:
        return RetryLater(Cause("The push failed:", error))
    if "to create or update workflow" in output:
        return WorkflowsRefused(wording.NEEDS_WORKFLOW_PERMISSION)
    if re.search(r"must have (verified|valid) signatures", output):
        return Refused(wording.NEEDS_SIGNATURE)
    return Refused(wording.PUSH_REFUSED.format(error=error))
