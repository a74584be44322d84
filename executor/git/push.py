from pathlib import Path

from executor.directories import TicketDirectory
from executor.git.command import GitError, git, resolve
from superagent.core.ports import Refused, Remote, RetryLater


class GitPusher:
    def push(self, ticket_id: int, remote: Remote, *, branch: str, sha: str) -> None:
        """Never forced, so nobody's commits are overwritten, and a repeat after a lost reply changes nothing."""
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
    output = str(error)
    if "[rejected]" in output:
        return Refused(
            f"The branch {branch} has commits that these do not build on. "
            "They are never overwritten: merge them, and publish again."
        )
    if "[remote rejected]" in output or error.is_denial:
        return Refused(f"The push was refused: {output}")
    return RetryLater(f"The push failed: {output}")
