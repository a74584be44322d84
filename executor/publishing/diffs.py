"""A Ticket's changes, stored as it publishes: the web process has no work volume to read them from."""

import logging
from pathlib import Path

from executor.git.command import GitError, git, git_stream
from executor.git.destination import Destination
from executor.models import Diff
from superagent.config.redaction import redact
from superagent.config.text import storable
from superagent.core.tickets.models import Ticket
from superagent.work.lease import Lease

log = logging.getLogger(__name__)

LARGEST_BYTES = 300_000


def record(ticket: Ticket, to: Destination, sha: str, lease: Lease) -> None:
    """Store the diff, from the host's copy of the commits. A diff that cannot be made holds up no publication."""
    try:
        patch, is_cut = patch_between(to.kept, _start(to, sha), sha)
    except GitError as error:
        log.warning("The diff of %s was not stored: %s", ticket.name, error)
        return
    with lease.atomic():
        Diff.objects.update_or_create(ticket=ticket, defaults={"sha": sha, "patch": patch, "is_cut": is_cut})


def _start(to: Destination, sha: str) -> str:
    """Returns where the diff starts, so that it leaves out a merged-in base branch and a pull request built on."""
    return git(to.kept, "merge-base", to.base if to.is_own_branch else to.start, sha)


def patch_between(kept: Path, start: str, sha: str) -> tuple[str, bool]:
    """Returns the patch, fit to store, and whether it is cut."""
    command = ("-c", "core.quotePath=false", "diff", "--no-ext-diff", "--no-textconv", "--find-renames", start, sha)
    with git_stream(kept, *command) as output:
        patch = output.read(LARGEST_BYTES + 1)
    if is_cut := len(patch) > LARGEST_BYTES:
        patch = patch[:LARGEST_BYTES].rpartition(b"\n")[0]
    return redact(storable(patch.decode(errors="replace"))), is_cut
