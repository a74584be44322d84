"""Keeping the work volume from filling up."""

import logging
import shutil
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from executor import directories
from executor.directories import TicketDirectory, discard, mirror_directory, tickets_on_disk
from executor.environment.layers import layer_store
from executor.git import maintenance, mirror
from executor.git.command import GitError
from executor.locks import exclusive, if_free
from superagent.config import store
from superagent.core.effects.models import Effect
from superagent.core.ports.failures import RetryLater
from superagent.core.quality.models import Trial
from superagent.core.rehearsals.models import Rehearsal
from superagent.core.tickets.models import Ticket
from superagent.work.lease import Lease

log = logging.getLogger(__name__)

CLEAN_EVERY_SECONDS = 3600


def require_free_space(floor_mb: int) -> None:
    """Raise RetryLater if the volume is too full for a turn."""
    volume = Path(settings.WORK_DIRECTORY)
    volume.mkdir(parents=True, exist_ok=True)
    if (free_mb := shutil.disk_usage(volume).free >> 20) < floor_mb:
        raise RetryLater(
            f"The work volume has {free_mb:,} MB free, and a turn needs {floor_mb:,}. "
            f"Free some space in {volume}, or lower execution.min_free_mb."
        )


def clean(lease: Lease) -> float:
    """Remove the directories and pinned refs of Tickets that ended long ago, and the layers that nothing needs.

    A Ticket that resumes gets a new directory. The host's own repositories are packed here, and nowhere else.
    """
    for ticket in _expired().filter(id__in=tickets_on_disk()).select_related("mandate"):
        directory = TicketDirectory(ticket.id)
        with exclusive(directory.lock_file, lease):
            if _expired().filter(id=ticket.id).exists():
                mirror.unpin_base(mirror_directory(ticket.mandate.place_of_work), ticket.id, lease)
                discard(directory.root)
    _discard_killed_test_runs()
    _remove_old_results()
    layer_store.discard_all_unused(lease)
    discard_old_rehearsals()
    directories.empty_trash()
    _pack_repositories(lease)
    return CLEAN_EVERY_SECONDS


def set_aside_after(last_ticket: int) -> None:
    """After a restore, move later Tickets' directories aside, so that no new Ticket finds one under its number."""
    aside = Path(settings.WORK_DIRECTORY, "before-restore", f"{timezone.now():%Y-%m-%d-%H%M%S}")
    for number in tickets_on_disk():
        if number > last_ticket:
            aside.mkdir(parents=True, exist_ok=True)
            TicketDirectory(number).root.rename(aside / str(number))


def _discard_killed_test_runs() -> None:
    for root in Path(settings.WORK_DIRECTORY).glob("trials/*/"):
        with if_free(root.with_suffix(".lock")) as is_free:
            if is_free and root.exists():
                discard(root)


def discard_old_rehearsals() -> None:
    """An unfinished rehearsal keeps its directory for as long as an ended Ticket does, so that it can go on."""
    long_ago = timezone.now() - timedelta(days=store.current().execution.keep_workspaces_days)
    needed = Rehearsal.objects.filter(Q(trial__state=Trial.State.RUNNING) | Q(changed_at__gte=long_ago))
    for root in directories.rehearsals_directory().glob("*/"):
        with if_free(lock := root.with_suffix(".lock")) as is_free:
            if is_free and root.name not in {each.directory_name for each in needed.select_related("trial")}:
                discard(root)
                lock.unlink()


def _remove_old_results() -> None:
    long_ago = time.time() - directories.RESULT_SECONDS
    for lock in Path(settings.WORK_DIRECTORY).glob("results/*/*.lock"):
        with suppress(FileNotFoundError):
            if lock.stat().st_mtime < long_ago:
                with if_free(lock) as is_free:
                    for file in lock.parent.glob(f"{lock.stem}.*") if is_free else ():
                        file.unlink()


def _pack_repositories(lease: Lease) -> None:
    volume, floor_mb = Path(settings.WORK_DIRECTORY), store.current().execution.min_free_mb
    for repository in [*volume.glob("mirrors/*.git"), *volume.glob("submodules/*.git")]:
        try:
            maintenance.pack_if_scattered(repository, lease, keep_free_mb=floor_mb)
        except GitError as error:  # it may be only just created, or about to be removed
            log.warning("%s could not be packed: %s", repository, error)


def _expired() -> QuerySet[Ticket]:
    """Returns the Tickets that ended long ago and have no pending Effect: a paused push still needs its commits."""
    sending = Effect.objects.filter(state=Effect.State.PENDING, ticket_id__isnull=False).values("ticket_id")
    long_ago = timezone.now() - timedelta(days=store.current().execution.keep_workspaces_days)
    return Ticket.objects.exclude(outcome="").filter(since__lt=long_ago).exclude(id__in=sending)
