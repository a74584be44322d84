"""The host's bare copy of a repository. It stores neither the address nor a credential, as sandboxes can read it."""

from pathlib import Path

from executor.git.command import GitError, create_bare, git, resolve
from executor.locks import exclusive
from superagent.config.causes import Cause
from superagent.core.ports.failures import Refused, RetryLater
from superagent.core.ports.forge import Remote
from superagent.core.tickets.speech import wording
from superagent.work.lease import Lease

REFSPECS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
PIN = "refs/superagent/base/{}"
# HEAD is no branch, because a branch's commits may go out with a worker's, and a fork's commits may not.
HEAD = "refs/superagent/head/{}"


def refresh(mirror: Path, remote: Remote, lease: Lease) -> None:
    with exclusive(mirror.with_suffix(".lock"), lease):
        create_bare(mirror)
        _fetch(mirror, remote, *REFSPECS)
        default = f"refs/heads/{remote.default_branch}"
        if (mirror / "HEAD").read_bytes() != f"ref: {default}\n".encode():
            git(mirror, "symbolic-ref", "HEAD", default)


def fetch_head(mirror: Path, remote: Remote, ref: str, ticket_id: int, lease: Lease) -> str:
    """Fetch the head of the pull request on which this Ticket was asked for, and return it."""
    with exclusive(mirror.with_suffix(".lock"), lease):
        _fetch(mirror, remote, f"+{ref}:{HEAD.format(ticket_id)}")
        return git(mirror, "rev-parse", HEAD.format(ticket_id))


def record_push(mirror: Path, kept: Path, branch: str, sha: str, lease: Lease) -> None:
    """Move a branch to what was just pushed. A mirror that lacked the push would show its commits as removed."""
    with exclusive(mirror.with_suffix(".lock"), lease):
        git(
            mirror,
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-write-fetch-head",
            "--",
            str(kept),
            f"+{sha}:refs/heads/{branch}",
        )


def is_taken(mirror: Path, branch: str) -> bool:
    """Whether there is a branch of this name, or below it."""
    return bool(git(mirror, "for-each-ref", "--count=1", f"refs/heads/{branch}"))


def pin_base(mirror: Path, ticket_id: int, ref: str, lease: Lease) -> str | None:
    """Keep the ref's commit reachable whatever happens upstream. Returns the commit, or None without such a ref."""
    with exclusive(mirror.with_suffix(".lock"), lease):
        if sha := resolve(mirror, ref):
            git(mirror, "update-ref", PIN.format(ticket_id), sha)
        return sha


def unpin_base(mirror: Path, ticket_id: int, lease: Lease) -> None:
    with exclusive(mirror.with_suffix(".lock"), lease):
        for ref in (PIN.format(ticket_id), HEAD.format(ticket_id)):
            if resolve(mirror, ref):
                git(mirror, "update-ref", "-d", ref)


def _fetch(mirror: Path, remote: Remote, *refspecs: str) -> None:
    try:
        git(mirror, "fetch", "--quiet", "--prune", "--no-write-fetch-head", "--", remote.url, *refspecs, remote=remote)
    except GitError as error:
        if error.is_denial_by(remote):
            raise Refused(wording.NO_READ_ACCESS) from error
        if "couldn't find remote ref" in error.output:
            raise Refused(wording.NO_PULL_COMMITS) from error
        raise RetryLater(Cause("The repository could not be fetched:", error)) from error
