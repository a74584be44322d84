"""A Ticket's clone, ready in its sandbox."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from executor import basing, checkout, preparing
from executor.directories import TicketDirectory, mirror_directory
from executor.git import mirror
from executor.hosts import Doorkeeper
from executor.jobs import Jobs
from executor.locks import exclusive
from executor.sandbox.layout import Layout
from executor.sandbox.proxy import Proxy
from executor.sandbox.session import Sandbox
from executor.sandbox.start import open_sandbox
from executor.volume import require_free_space
from superagent.config import store
from superagent.config.hosts import Endpoint
from superagent.core.ports.forge import Committer
from superagent.core.tickets import turns
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.spend import Share
from superagent.work.lease import Lease

LOST_NOTE = (
    "Your directory was lost, and has been made again from what you had published. "
    "Whatever you had not published is gone."
)


@dataclass(frozen=True)
class Workspace:
    lease: Lease
    ticket: Ticket  # as it was when the turn began
    directory: TicketDirectory
    host: Layout
    sandbox: Sandbox
    default_branch: str
    allowed_hosts: tuple[str, ...] = ()  # as they were when the turn began

    @property
    def share(self) -> Share:
        return Share.INFERRED if self.ticket.mandate.is_inferred else Share.ALL

    @cached_property
    def jobs(self) -> Jobs:
        return Jobs(self.sandbox)


@contextmanager
def open_workspace(ticket: Ticket, lease: Lease, *, doors: int = 0, shown: Sequence[Path] = ()) -> Iterator[Workspace]:
    """Refresh the mirror, start the sandbox and clone in it. Raises the Forge's errors, CannotStart, PrepareFailed."""
    execution = store.current().execution.showing(shown)
    require_free_space(execution.min_free_mb)
    forge, origin = ticket.mandate.forge(), mirror_directory(ticket.mandate.place_of_work)
    remote, settings = forge.remote(), forge.settings
    mirror.refresh(origin, remote, lease)
    basing.settle(ticket, origin, remote, lease)

    directory, variables = TicketDirectory(ticket.id), _git_variables(forge.committer())
    with exclusive(directory.lock_file, lease):
        # `prepare` holds secrets, so it must meet no file that a worker wrote.
        if is_new := not directory.is_ready:
            directory.clear()
        host = directory.create(origin)
    start = partial(open_sandbox, host, execution=execution, lock_file=directory.lock_file, lease=lease)
    if is_new and settings.prepare:
        with start(variables=variables | preparing.prepare_variables(settings), online=True) as sandbox:
            checkout.clone(sandbox, with_files=True)
            preparing.prepare(sandbox, settings)

    allowed = [Endpoint.parse(entry) for entry in settings.allowed_hosts]
    proxy = Proxy(allowed, Doorkeeper(ticket.mandate.workplace_id, lease).admits)
    with start(variables=variables, proxy=proxy, doors=doors) as sandbox:
        if is_new:
            if not settings.prepare:
                checkout.clone(sandbox, with_files=False)
            _finish_clone(sandbox, ticket, origin, lease)
            lease.check()
            directory.mark_ready()
        else:
            checkout.fetch(sandbox)
            checkout.catch_up(sandbox, kept=directory.kept, branch=ticket.branch, mirror=origin)
        if settings.services and (failure := preparing.start_services(sandbox, settings.services)):
            turns.leave_note(lease, failure)
        yield Workspace(lease, ticket, directory, host, sandbox, remote.default_branch, settings.allowed_hosts)


def _finish_clone(sandbox: Sandbox, ticket: Ticket, origin: Path, lease: Lease) -> None:
    branch = basing.free_branch(ticket, origin)
    checkout.switch(sandbox, branch=branch, base=ticket.base_sha, is_pushed=bool(ticket.branch))
    if ticket.history.exists():
        turns.leave_note(lease, LOST_NOTE)
    if absent := checkout.note_on_what_is_absent(sandbox):
        turns.leave_note(lease, absent)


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
