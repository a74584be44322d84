"""Pushing a Ticket's kept commits, and wording a refusal for a person."""

import re
import shlex
from pathlib import Path

from executor.directories import TicketDirectory
from executor.git.command import GitError, git, resolve
from superagent.core.ports.failures import Refused, RetryLater
from superagent.core.ports.forge import Remote

# What a server says when it refuses, and what a person can do about it.
REMEDIES = {
    r"must have (verified|valid) signatures": (
        "The repository takes only signed commits. Give the agent's account a `signing_key` that is registered as its "
        "signing key, with a `commit_email` that it has verified, or let it bypass that rule. Then reply here."
    ),
    r"to create or update workflow": (
        "The change touches a workflow file, which the agent's token may not do. A person has to make that change, or "
        "give the agent's account the Workflows permission (a classic token's `workflow` scope) and reply here."
    ),
}


class GitPusher:
    def push(self, ticket_id: int, remote: Remote, *, branch: str, sha: str) -> None:
        """Push without force, so nobody's commits are overwritten, and a repeat after a lost reply changes nothing."""
        kept = TicketDirectory(ticket_id).kept
        if branch == remote.default_branch:
            raise Refused("The agent never pushes to the default branch.")
        if not resolve(kept, sha):
            raise Refused("The commits are no longer on the work volume.")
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
        return Refused(
            f"The branch {branch} has commits that these do not build on, and they are never overwritten. "
            f"To go on, the agent must merge them (`git pull --no-rebase origin {shlex.quote(branch)}`) "
            "and publish again."
        )
    if "[remote rejected]" in output or error.is_denial:
        remedies = [remedy for said, remedy in REMEDIES.items() if re.search(said, output)]
        return Refused(" ".join(remedies) or f"The push was refused: {error}")
    return RetryLater(f"The push failed: {error}")
