"""Choosing a free name for a Ticket's branch."""

from itertools import count
from pathlib import Path

from executor.directories import TicketDirectory
from executor.git import mirror
from executor.git.authorship import Versions
from executor.git.command import resolve
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.turn.publication import branch_of


def branch_to_push(ticket: Ticket, origin: Path) -> str:
    """Returns the Ticket's branch. Before the first push, a branch of that name is someone else's, and is avoided."""
    if ticket.branch or ticket.pull_branch:
        return branch_of(ticket)
    names = (branch_of(ticket) + (f"-{number}" if number > 1 else "") for number in count(1))
    return next(name for name in names if not mirror.is_taken(origin, name) or _is_own(ticket, origin, name))


def _is_own(ticket: Ticket, origin: Path, branch: str) -> bool:
    """Whether the branch ends in a commit of this Ticket's, whose push a restored backup does not record."""
    kept = TicketDirectory(ticket.id).kept
    return kept.exists() and resolve(origin, f"refs/heads/{branch}") in Versions(kept).own()
