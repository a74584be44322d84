"""Pushing a Ticket's kept commits, and telling what a refusal means."""

import re
import shlex
from pathlib import Path

from executor.directories import TicketDirectory
from executor.git.command import GitError, git, resolve
from superagent.core.ports.failures import Refused, RetryLater
from superagent.core.ports.forge import Remote
from superagent.core.tickets.speech import wording

# What a server says when it refuses, and what a person can do about it.
REMEDIES = {
    r"must have (verified|valid) signatures": wording.NEEDS_SIGNATURE,
    r"to create or update workflow": wording.NEEDS_WORKFLOW_PERMISSION,
}


class GitPusher:
    def push(self, ticket_id: int, remote: Remote, *, branch: str, sha: str) -> None:
        """Push without force, so nobody's commits are overwritten, and a repeat after a lost reply changes nothing."""
        kept = TicketDirectory(ticket_id).kept
        if branch == remote.default_branch:
            raise Refused(wording.DEFAULT_BRANCH)
        if not resolve(kept, sha):
            raise Refused(wording.COMMITS_LOST)
        try:
            git(kept, "push", "--porcelain", "--", remote.url, f"{sha}:refs/heads/{branch}", remote=remote)
        except GitError as error:
            # When a reply is lost, git sends the push again by itself, and reports its own first one as a conflict.
            if not _is_at(kept, remote, branch, sha):
                raise _failure(error, branch) from error


def _is_at(kept: Path, remote: Remote, branch: str, sha: str) -> bool:
    try:
        return git(kept, "ls-remote", "--", remote.url, f"refs/heads/{branch}", remote=remote).startswith(sha)
    except GitError as error:
        raise _failure(error, branch) from error


def _failure(error: GitError, branch: str) -> Refused | RetryLater:
    output = error.output
    if "[rejected]" in output:
        return Refused(wording.BRANCH_MOVED.format(branch=branch, quoted=shlex.quote(branch)))
    if "[remote rejected]" in output or error.is_denial:
        remedies = [remedy for said, remedy in REMEDIES.items() if re.search(said, output)]
        return Refused(" ".join(remedies) or wording.PUSH_REFUSED.format(error=error))
    return RetryLater(f"The push failed: {error}")
