"""Making the home directory that work starts in, with the clone and all that set-up installs."""

from django.utils import timezone

from executor.causes import SetupNote
from executor.directories import SandboxDirectory
from executor.environment import checkout, setup_status
from executor.environment.layers import build, ticket_views
from executor.environment.sandboxes import Sandboxes
from executor.environment.setup import prepare
from executor.environment.setup.steps import SetUpRunner
from executor.environment.submodules import visibility
from executor.locks import exclusive
from executor.sandbox.session import Sandbox
from executor.setup_plan import Environment
from superagent.core.ports.failures import RetryLater

NEEDS_OVERLAYS = (
    "A Ticket's directory lies over a layer, so it needs a sandbox with overlays, which this executor does not have. "
    "Bring that back, or remove {directory}, which loses the work that the Ticket has not published."
)


def make(directory: SandboxDirectory, sandboxes: Sandboxes, *, always_retries: bool = False) -> Environment:
    """Empties the directory and sets the repository up in it. `check_out` finishes the clone. Raises PrepareFailed.

    With `always_retries`, a set-up that has failed runs again however recently it did.
    """
    with exclusive(directory.lock_file, sandboxes.lease):
        directory.clear()
    set_up = SetUpRunner(sandboxes, directory)
    if not set_up.is_needed:
        setup_status.record_nothing_to_do(set_up.source, made := set_up.detected)
    elif sandboxes.is_isolated:
        # This is asked first: to unmount the test's overlay, the kernel would wait until a new layer is on the disk.
        has_overlays = ticket_views.has_overlays()
        layer = build.layer_for(directory, set_up, always_retries=always_retries)
        if not has_overlays:
            ticket_views.copy(layer, directory, sandboxes)
            directory.release_layer()
        made = layer.build.environment
    else:
        # Without a sandbox each directory has its own path, which installed programs record, so none can share a layer.
        started_at = timezone.now()
        with set_up.recorded_as_running():
            made = set_up.run(directory)
        times = {"started_at": started_at, "ended_at": timezone.now()}
        setup_status.record_end(set_up.source, made, log=set_up.log, size_bytes=None, **times)
    directory.record(made)
    return made


def check_out(sandbox: Sandbox, directory: SandboxDirectory, sandboxes: Sandboxes, *, branch: str, base: str) -> None:
    """Checks out the branch and its submodules. Call it in the directory's first sandbox, before anything else runs."""
    repository = sandboxes.repository
    checkout.clone(sandbox)
    if directory.layer:
        ticket_views.lift_tracked_directories(sandbox)
    checkout.switch(sandbox, branch=branch, base=base)
    visibility.find(repository, base, sandboxes.lease).check_out(sandbox, directory.layout(repository.mirror))


def environment_of(directory: SandboxDirectory, sandboxes: Sandboxes) -> Environment:
    """Returns an existing directory's Environment. A directory of version 1 has no record, so one is made for it."""
    if directory.layer and not (sandboxes.is_isolated and ticket_views.has_overlays()):
        raise RetryLater(NEEDS_OVERLAYS.format(directory=directory.root))
    if not (found := directory.environment):
        detected = SetUpRunner(sandboxes, directory).detected
        found = prepare.with_installed_programs(detected, directory.home, sandboxes.inside(directory))
        if not found.prepare:
            projects = tuple(each.model_copy(update={"steps": ()}) for each in found.projects)
            found = found.model_copy(update={"projects": projects, "notes": (*found.notes, SetupNote.NOT_INSTALLED())})
        directory.record(found)
    return found
