"""Test runs: finding out whether a project's tests run, in a throwaway directory that is made as a Ticket's is."""

from contextlib import suppress

from django.db import transaction

from executor.directories import SandboxDirectory, directory_for_test_run, discard
from executor.environment import setup_status
from executor.environment.layers import home_directory
from executor.environment.repository import Repository
from executor.environment.sandboxes import Sandboxes
from executor.environment.setup import commands
from executor.environment.setup.prepare import PrepareFailed
from executor.locks import exclusive
from executor.models import Setup
from executor.sandbox.bubblewrap import CannotStart
from executor.sandbox.session import SandboxDied
from executor.setup_plan import CommandResult
from executor.workspace import database_room, services_command
from executor.workspace.disk_cleanup import require_free_space
from superagent.config import store
from superagent.config.redaction import redact
from superagent.core.ports.failures import OutsideError
from superagent.core.threads.models import Source
from superagent.work.claim import MOST_CRASHES
from superagent.work.lease import Lease
from superagent.work.wake import wake

CRASHED = "The executor died three times during this test run."


def run(source: str, lease: Lease) -> Setup:
    """Set the repository up if need be, and run its tests. Raises the Forge's errors, CannotStart and SandboxDied."""
    execution, kind = store.current().execution, Source.objects.get(name=source).port
    require_free_space(execution.min_free_mb)
    database_room.reserve()
    workplace = kind.workplace(source, "")
    sandboxes = Sandboxes(Repository.fetch(workplace, kind.forge(workplace), lease), execution, lease)
    directory = SandboxDirectory(directory_for_test_run(workplace))
    with exclusive(directory.root.with_suffix(".lock"), lease), suppress(PrepareFailed):  # Setup has recorded it
        try:
            setup_status.record_tests(source, _run_tests(directory, sandboxes))
        finally:
            discard(directory.root)
            with transaction.atomic():
                wake("clean", "volume")
    return Setup.objects.get(source=source)


def run_stored(lease: Lease) -> None:
    """Do a test run as stored work. A failure is a result and is not retried, since someone is waiting to see it."""
    if lease.work.lone_deaths >= MOST_CRASHES:
        setup_status.record_failure_to_start(lease.key, CRASHED)
        return
    try:
        run(lease.key, lease)
    except (OutsideError, CannotStart, SandboxDied) as error:
        setup_status.record_failure_to_start(lease.key, redact(str(error)))


def _run_tests(directory: SandboxDirectory, sandboxes: Sandboxes) -> list[CommandResult]:
    repository, environment = sandboxes.repository, home_directory.make(directory, sandboxes, always_retries=True)
    if not (tests := [(each.directory, command) for each in environment.projects for command in each.tests]):
        return []
    settings, branch, base = repository.settings, repository.remote.default_branch, repository.tree.commit
    with sandboxes.for_work(directory, environment) as sandbox:
        home_directory.check_out(sandbox, directory, sandboxes, branch=branch, base=base)
        if settings.services:
            services_command.run(sandbox, settings.services)
        return [commands.run(sandbox, *each, settings.prepare_timeout_seconds) for each in tests]
