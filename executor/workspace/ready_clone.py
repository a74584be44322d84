"""A Ticket's clone, ready in its sandbox."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from executor.directories import TicketDirectory
from executor.environment import checkout, worker_description
from executor.environment.layers import home_directory
from executor.environment.repository import Repository
from executor.environment.sandboxes import Sandboxes
from executor.locks import exclusive
from executor.publishing import route
from executor.sandbox.session import Sandbox
from executor.workspace import base_commit, catch_up, database_room, services_command
from executor.workspace.allowed_hosts import EgressGuard
from executor.workspace.disk_cleanup import require_free_space
from executor.workspace.workspace import Workspace
from superagent.config import store
from superagent.core.ports.failures import Refused
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.speech import wording
from superagent.core.tickets.state import is_publishing
from superagent.core.tickets.turn import turns
from superagent.work.lease import Interrupted, Lease

LOST_NOTE = (
    "Your directory was lost, and has been made again from what you had published. "
    "Whatever you had not published is gone."
)
NO_ROOM = "It takes more disk space than there is room for (execution.disk_mb and min_free_mb)."


@dataclass(frozen=True)
class TicketWorkspace(Workspace):
    ticket: Ticket  # as it was when the turn began

    def tell_worker(self, note: str) -> None:
        turns.tell_worker(self.lease, note)

    def has_news(self) -> bool:
        return turns.has_news(self.lease)

    def is_publishing(self) -> bool:
        return is_publishing(self.ticket)


@contextmanager
def open_workspace(
    ticket: Ticket, lease: Lease, *, host_ports: int = 0, shown: Sequence[Path] = ()
) -> Iterator[TicketWorkspace]:
    """Refresh the mirror, set up and start the sandbox. Raises the Forge's errors, CannotStart, PrepareFailed."""
    execution, mandate = store.current().execution.showing(shown), ticket.mandate
    require_free_space(execution.min_free_mb)
    database_room.reserve()
    repository = Repository.fetch(mandate.place_of_work, mandate.forge(), lease)
    way = base_commit.route_for_turn(ticket, repository.mirror, repository.remote, lease)

    directory, sandboxes = TicketDirectory(ticket.id), Sandboxes(repository, execution, lease)
    with exclusive(directory.lock_file, lease):  # an earlier turn's sandbox may not have ended yet
        is_new = not directory.is_ready
    set_up = home_directory.make if is_new else home_directory.environment_of
    environment = set_up(directory, sandboxes)
    guard = EgressGuard(mandate.workplace_id, lease)
    opening = sandboxes.for_work(directory, environment, guard.admits, host_ports=host_ports)
    with ExitStack() as afterwards, opening as sandbox:
        afterwards.callback(_leave_room, sandbox, directory, lease)
        if is_new:
            way = way or route.read(ticket, repository.remote, lease)
            _finish_clone(sandbox, ticket, way, directory, sandboxes)
        else:
            checkout.fetch(sandbox)
        is_fresh = is_new and not ticket.history.exists()
        if way and not is_fresh and (note := catch_up.run(sandbox, way, base_branch=ticket.base_branch)):
            turns.leave_note(lease, "removed", note)
        if (command := repository.settings.services) and (failure := services_command.run(sandbox, command)):
            turns.leave_note(lease, "services", failure)
        surroundings = worker_description.describe(environment, sandboxes)
        yield TicketWorkspace(lease, directory, sandbox, sandboxes, surroundings, ticket)


def _leave_room(sandbox: Sandbox, directory: TicketDirectory, lease: Lease) -> None:
    """After a turn that filled the disk, tell the next one what the host removed, or remove an unfinished clone."""
    if not sandbox.has_filled_disk:
        return
    with suppress(Interrupted):
        if not directory.is_ready:
            with exclusive(directory.lock_file, lease):
                directory.clear()
        elif note := sandbox.with_notices(""):
            turns.tell_worker(lease, note)


def _finish_clone(
    sandbox: Sandbox, ticket: Ticket, way: route.Route, directory: TicketDirectory, sandboxes: Sandboxes
) -> None:
    lease = sandboxes.lease
    start = way.destination.onto if ticket.branch else ticket.base_sha
    try:
        home_directory.check_out(sandbox, directory, sandboxes, branch=way.branch, base=start)
    except Refused as error:
        if sandbox.has_filled_disk:
            raise Refused(wording.NO_CHECKOUT.format(output=NO_ROOM)) from error
        raise
    if ticket.history.exists():
        turns.leave_note(lease, "lost", LOST_NOTE)
    if absent := checkout.note_on_what_is_absent(sandbox):
        turns.leave_note(lease, "absent", absent)
    lease.check()
    directory.mark_ready()
