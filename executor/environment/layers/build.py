"""Getting the layer for the default branch as it is now: an existing one, or else a new one, built once."""

import subprocess
import uuid
from collections.abc import Callable

from django.db import transaction
from django.utils import timezone

from executor.directories import SandboxDirectory, remove_tree
from executor.environment import setup_status
from executor.environment.layers import ticket_views
from executor.environment.layers.expiry import BuildRecord, Layer, LayerRequest
from executor.environment.layers.layer_store import LayerStore
from executor.environment.setup.prepare import PrepareFailed
from executor.environment.setup.steps import SetUpRunner
from executor.locks import exclusive
from executor.setup_plan import Environment
from superagent.core.ports.failures import Refused
from superagent.work.wake import wake

FROM_NOTHING = "That did not work on top of the last layer, so set-up starts again from nothing.\n"


def layer_for(directory: SandboxDirectory, set_up: SetUpRunner, *, always_retries: bool) -> Layer:
    """Returns the layer for the default branch, which the directory holds from now on. Raises as `SetUpRunner.run`."""
    store = LayerStore(set_up.sandboxes.repository.layers, set_up.sandboxes.lease)
    key, remedies, commit = set_up.key, set_up.remedies, set_up.commit
    request = LayerRequest(
        key=key, remedies=remedies, commit=commit, asked_at=timezone.now(), always_retries=always_retries
    )
    if layer := store.lend(directory, request):
        _record_status(layer)
        return layer
    try:
        with store.building() as require_held:
            if not (layer := store.lend(directory, request)):
                with store.sharing_failure(request), set_up.recorded_as_running():
                    store.add(layer := _build(store, set_up, require_held), lent_to=directory)
            _record_status(layer)
            return layer
    finally:
        with transaction.atomic():
            wake("clean", "volume")  # for the layer that this one replaces, or what a failure left


def _record_status(layer: Layer) -> None:
    build = layer.build
    times = {"started_at": build.started_at, "ended_at": build.ended_at}
    setup_status.record_end(build.source, build.environment, log=build.log, size_bytes=build.size_bytes, **times)


def _build(store: LayerStore, set_up: SetUpRunner, require_held: Callable[[], None]) -> Layer:
    started_at, last = timezone.now(), next(iter(store.with_key(set_up.key)), None)
    directory = SandboxDirectory(store.root / uuid.uuid4().hex)
    if last and (made := _on_top_of(last, directory, set_up)):
        founded_at = last.build.founded_at
    else:
        _clear(directory, set_up)
        made, founded_at = set_up.run(directory), started_at
    require_held()
    size_bytes = _finish(directory, set_up)
    build = BuildRecord(
        source=set_up.source,
        key=set_up.key,
        remedies=set_up.remedies,
        environment=made,
        log=set_up.log,
        size_bytes=size_bytes,
        founded_at=founded_at,
        started_at=started_at,
        ended_at=timezone.now(),
        has_failed_twice=bool(made.failures and last and last.build.environment.failures),
    )
    return Layer(directory, build)


def _on_top_of(last: Layer, directory: SandboxDirectory, set_up: SetUpRunner) -> Environment | None:
    """Runs set-up on a copy of the last layer. Returns None if something fails that did not fail for that layer."""
    _clear(directory, set_up)
    ticket_views.copy(last, directory, set_up.sandboxes)
    try:
        made = set_up.run(directory)
    except (PrepareFailed, Refused):
        made = None
    if made and _failed_commands(made) <= _failed_commands(last.build.environment):
        return made
    set_up.add_to_log(FROM_NOTHING)
    return None


def _failed_commands(environment: Environment) -> set[tuple[str, str]]:
    return {(each.directory, each.command) for each in environment.failures}


def _clear(directory: SandboxDirectory, set_up: SetUpRunner) -> None:
    with exclusive(directory.lock_file, set_up.sandboxes.lease):
        directory.clear()


def _finish(directory: SandboxDirectory, set_up: SetUpRunner) -> int:
    """Readies the directory for use as a layer, and returns its size in bytes."""
    # Set-up's sandbox holds the lock until its last process has gone.
    with exclusive(directory.lock_file, set_up.sandboxes.lease):
        remove_tree(directory.exchange)
        subprocess.run(["chmod", "-Rf", "u+rX", "--", directory.home], check=False)  # so that it can be copied
        usage = subprocess.run(["du", "-s", "--block-size=1", "--", directory.home], capture_output=True, check=False)
    return int(usage.stdout.split()[0])
