"""Layers: what set-up made for one commit, kept for the Tickets that start there.

A layer counts once its record is written, which is the last step of its build, and it never changes after that. So a
kill leaves at most a directory without a record, which is discarded.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.utils import timezone
from pydantic import ValidationError

from executor.directories import SandboxDirectory, discard, layers_in_use
from executor.environment import setup_status
from executor.environment.layers.expiry import BuildRecord, Layer, LayerRequest, is_ahead
from executor.environment.setup.prepare import PrepareFailed
from executor.locks import exclusive, exclusive_unless_frozen, if_free
from executor.setup_plan import Record
from superagent.work.lease import Lease

RECORD = "layer.json"
FAILED_PREPARE = "failed-prepare.json"


class FailedPrepare(Record):
    request: LayerRequest
    ended_at: datetime
    message: str
    log: str


class LayerStore:
    """One repository's layers. Every executor that has the work volume shares them, through file locks."""

    def __init__(self, root: Path, lease: Lease) -> None:
        self.root, self._lease = root, lease
        self._build_lock, self._choice_lock = root / "build.lock", root / "choice.lock"

    def with_key(self, key: str) -> list[Layer]:
        """Returns the fresh layers that were built with this key, newest first."""
        return [layer for layer in self._finished() if layer.build.key == key and layer.is_fresh]

    def lend(self, to: SandboxDirectory, request: LayerRequest) -> Layer | None:
        """Returns a layer that serves the request, if any. It is kept until the directory releases it or is gone."""
        with exclusive(self._choice_lock, self._lease):
            layer = next((each for each in self.with_key(request.key) if each.serves(request)), None)
            if layer:
                to.hold_layer(layer.directory.root)
            return layer

    @contextmanager
    def building(self) -> Iterator[Callable[[], None]]:
        """Holds the build lock, so that no layer is discarded. Yields a function that raises if it is lost."""
        with exclusive_unless_frozen(self._build_lock, self._lease) as require_held:
            self._discard_unused()
            yield require_held

    @contextmanager
    def sharing_failure(self, request: LayerRequest) -> Iterator[None]:
        """Wraps a build. If `prepare` fails, requests that waited for the same layer get that failure at once."""
        record = self.root / FAILED_PREPARE
        with suppress(FileNotFoundError, ValidationError):
            last = FailedPrepare.model_validate_json(record.read_bytes())
            is_same = last.request.model_copy(update={"asked_at": request.asked_at}) == request
            if is_same and request.asked_at <= last.ended_at and not is_ahead(last.ended_at):
                raise PrepareFailed(last.message, last.log)
        try:
            yield
        except PrepareFailed as error:
            failure = FailedPrepare(request=request, ended_at=timezone.now(), message=str(error), log=error.log)
            record.write_text(failure.model_dump_json(), encoding="utf-8")
            raise

    def add(self, layer: Layer, *, lent_to: SandboxDirectory) -> None:
        lent_to.hold_layer(layer.directory.root)
        layer.directory.write(RECORD, layer.build.model_dump_json())

    def discard_unused(self) -> None:
        """Discards the layers that nothing needs, unless a build is running."""
        with if_free(self._build_lock) as is_free:
            if is_free:
                self._discard_unused()

    def _discard_unused(self) -> None:
        """Discards each layer that no directory holds, but keeps the newest for the next Ticket while it is fresh."""
        with exclusive(self._choice_lock, self._lease):
            finished = self._finished()
            fresh = [layer.directory.root for layer in finished if layer.is_fresh]
            needed = layers_in_use() | set(fresh[:1])
            for layer in finished:
                if layer.directory.root not in needed:
                    setup_status.forget_layer(layer.build.source, layer.build.ended_at)
            for root in {each for each in self.root.iterdir() if each.is_dir()} - needed:
                # The sandbox of a build that was killed may not have ended yet.
                with if_free(SandboxDirectory(root).lock_file) as is_free:
                    if is_free:
                        discard(root)

    def _finished(self) -> list[Layer]:
        layers = []
        for record in self.root.glob(f"*/{RECORD}"):
            with suppress(ValidationError):  # a record that a power cut has damaged makes no layer
                build = BuildRecord.model_validate_json(record.read_bytes())
                layers.append(Layer(SandboxDirectory(record.parent), build))
        return sorted(layers, key=lambda layer: layer.build.ended_at, reverse=True)


def discard_all_unused(lease: Lease) -> None:
    for root in Path(settings.WORK_DIRECTORY).glob("layers/*/"):
        LayerStore(root, lease).discard_unused()
