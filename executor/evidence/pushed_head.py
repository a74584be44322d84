"""Checking a head that someone else has pushed to the agent's pull request. No model takes part."""

from collections.abc import Iterator
from contextlib import contextmanager

from executor.directories import TicketDirectory
from executor.environment.repository import Repository
from executor.environment.sandboxes import Sandboxes
from executor.evidence import gathering
from executor.evidence.checkouts import Checkouts
from executor.git import bundle
from executor.git.command import GitError, git
from executor.sandbox.bubblewrap import CannotStart
from executor.workspace import database_room
from executor.workspace.disk_cleanup import require_free_space
from superagent.config import store
from superagent.core.ports.failures import OutsideError, RetryLater
from superagent.core.tickets import locking
from superagent.core.tickets.evidence_record import Evidence, Remark
from superagent.core.tickets.lifecycle import head_evidence
from superagent.core.tickets.models import Ticket
from superagent.work.claim import MOST_CRASHES
from superagent.work.lease import Lease
from superagent.work.run import Postponed


def check(lease: Lease) -> None:
    ticket = Ticket.objects.select_related("evidence", "mandate").get(id=int(lease.key))
    if not (ticket.is_open and ticket.evidence and ticket.evidence.record.is_pending):
        return
    pending, is_current = ticket.evidence.record, Ticket.objects.filter(id=ticket.id, evidence=ticket.evidence)
    if lease.work.lone_deaths >= MOST_CRASHES:
        evidence = _given_up(pending, Remark.CHECK_CRASHED)
    else:
        with lease.unless(lambda: not is_current.all().exists()), _waiting_out_trouble():
            evidence = _gather(ticket, pending, sandboxes_for(ticket, lease))
    with lease.atomic(), locking.changing(ticket.id) as locked:
        head_evidence.record_check(locked, evidence)


def sandboxes_for(ticket: Ticket, lease: Lease) -> Sandboxes:
    """For work outside a turn. Afterwards the Ticket's kept repository has all that was pushed. Raises OutsideError."""
    execution, mandate = store.current().execution, ticket.mandate
    require_free_space(execution.min_free_mb)
    database_room.reserve()
    repository = Repository.fetch(mandate.place_of_work, mandate.forge(), lease)
    bundle.borrow_from(TicketDirectory(ticket.id).kept, repository.mirror, lease)
    return Sandboxes(repository, execution, lease)


def _gather(ticket: Ticket, pending: Evidence, sandboxes: Sandboxes) -> Evidence:
    into = f"refs/heads/{pull.base if (pull := ticket.open_pull_request) else ticket.base_branch}"
    try:
        base = git(sandboxes.repository.mirror, "merge-base", "--end-of-options", into, pending.commit)
    except GitError:  # it was pushed away again, or has nothing in common with the base
        return _given_up(pending, Remark.NO_ENVIRONMENT)
    # Its sandbox is apart from a turn's, or each could wait for the other.
    checkouts = Checkouts(sandboxes, TicketDirectory(ticket.id), "pushed")
    return gathering.gather(ticket, checkouts, pending.model_copy(update={"base": base, "merged": ""})).evidence


def _given_up(pending: Evidence, remark: Remark) -> Evidence:
    return pending.unchecked(pending.commit, remark())


@contextmanager
def _waiting_out_trouble() -> Iterator[None]:
    try:
        yield
    except (OutsideError, CannotStart) as error:
        raise Postponed(error, error.seconds if isinstance(error, RetryLater) else None) from error
