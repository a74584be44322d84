"""A Ticket's clone, ready in its sandbox."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from executor.directories import TicketDirectory, mirror_directory
from executor.git import mirror
from executor.sandbox.layout import Layout
from executor.sandbox.session import Sandbox
from executor.sandbox.start import open_sandbox
from superagent.config import store
from superagent.core.ports import Committer, Refused
from superagent.core.tickets import turns
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.publishing import branch_of
from superagent.work.lease import Lease

CLONE_SECONDS = 900
LOST_NOTE = (
    "Your directory was lost, and has been made again from what you had published. "
    "Whatever you had not published is gone."
)

# The clone is made under another name, so that one which was interrupted is never taken for a whole one.
# --no-local: a local clone would share the mirror's files through hard links.
CLONE = """
set -e
if [ -d repo/.git ]; then git -C repo fetch --quiet --prune origin || true; exit 0; fi
rm -rf repo repo.partial
git clone --quiet --no-local --no-checkout {origin} repo.partial
cd repo.partial
start=$(git rev-parse --quiet --verify refs/remotes/origin/{branch}) || start={base}
git cat-file -e "$start" || git fetch --quiet origin "$start"
git checkout --quiet -B {branch} "$start"
mv ../repo.partial ../repo
echo cloned
"""


@dataclass(frozen=True)
class Workspace:
    lease: Lease
    ticket: Ticket  # as it was when the turn began
    directory: TicketDirectory
    host: Layout
    sandbox: Sandbox


@contextmanager
def open_workspace(ticket: Ticket, lease: Lease) -> Iterator[Workspace]:
    """Refresh the mirror, start the sandbox and clone inside it. Raises the Forge's errors, and CannotStart."""
    forge, origin = ticket.mandate.forge(), mirror_directory(ticket.mandate)
    remote = forge.remote()
    mirror.refresh(origin, remote, lease)
    if not ticket.base_sha:
        _choose_base(ticket, origin, remote.default_branch, lease)
    directory = TicketDirectory(ticket.id)
    host = directory.create(origin)
    with open_sandbox(
        host,
        execution=store.current().execution,
        variables=_git_variables(forge.committer()),
        lock_file=directory.lock_file,
        lease=lease,
    ) as sandbox:
        if _clone(sandbox, ticket) and ticket.history.exists():
            turns.leave_note(lease, LOST_NOTE)
        yield Workspace(lease, ticket, directory, host, sandbox)


def _choose_base(ticket: Ticket, origin: Path, branch: str, lease: Lease) -> None:
    if not (sha := mirror.pin_base(origin, ticket.id, branch, lease)):
        raise Refused(f"The repository has no commit on `{branch}` to start from. Push one, then reply here.")
    turns.record_base(lease, branch=branch, sha=sha)
    ticket.base_branch, ticket.base_sha = branch, sha


def _clone(sandbox: Sandbox, ticket: Ticket) -> bool:
    """Returns whether the clone is new."""
    words = {"origin": str(sandbox.layout.origin), "branch": branch_of(ticket), "base": ticket.base_sha}
    script = CLONE.format_map({name: shlex.quote(word) for name, word in words.items()})
    done = sandbox.run(script, timeout_seconds=CLONE_SECONDS, cwd=sandbox.layout.home)
    if done.code != 0:
        raise Refused(f"The repository could not be checked out: {done.output[-500:].strip()}")
    return done.output.endswith("cloned\n")


def _git_variables(committer: Committer) -> dict[str, str]:
    return {
        "GIT_AUTHOR_NAME": committer.name,
        "GIT_AUTHOR_EMAIL": committer.email,
        "GIT_COMMITTER_NAME": committer.name,
        "GIT_COMMITTER_EMAIL": committer.email,
        "GIT_EDITOR": "true",
        "GIT_LFS_SKIP_SMUDGE": "1",
        "GIT_TERMINAL_PROMPT": "0",
    }
