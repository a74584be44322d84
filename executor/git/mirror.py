"""The host's bare copy of a repository. It stores neither the address nor a credential, as sandboxes can read it."""

from pathlib import Path

from executor.git.command import GitError, create_bare, git, resolve
from executor.locks import exclusive
from superagent.core.ports import Refused, Remote, RetryLater
from superagent.work.lease import Lease

FETCH = ("fetch", "--quiet", "--prune", "--no-write-fetch-head")
REFSPECS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")


def refresh(mirror: Path, remote: Remote, lease: Lease) -> None:
    with exclusive(mirror.with_suffix(".lock"), lease):
        # Nobody else writes while this lock is held, so git's own locks are leftovers of a crash.
        for stale in [*mirror.glob("*.lock"), *mirror.glob("refs/**/*.lock")]:
            stale.unlink()
        create_bare(mirror)
        try:
            git(mirror, *FETCH, "--", remote.url, *REFSPECS, remote=remote)
        except GitError as error:
            if error.is_denial:
                raise Refused("I may not read this repository. Give my token access to its contents.") from error
            raise RetryLater(f"The repository could not be fetched: {error}") from error
        git(mirror, "symbolic-ref", "HEAD", f"refs/heads/{remote.default_branch}")


def pin_base(mirror: Path, ticket_id: int, branch: str, lease: Lease) -> str | None:
    """The branch's commit, kept reachable whatever happens upstream. None if there is no such branch."""
    with exclusive(mirror.with_suffix(".lock"), lease):
        if sha := resolve(mirror, f"refs/heads/{branch}"):
            git(mirror, "update-ref", f"refs/superagent/base/{ticket_id}", sha)
        return sha
