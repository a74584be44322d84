"""Layers: what set-up made for one commit, kept for the Tickets that start there.

A layer counts once its record is written, which is the last step of its build, and it never changes after that. So a
kill leaves at most a directory without a record, which is discarded.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.utils import timezone
from pydantic import ValidationError

from executor.directories import SandboxDirectory, discard, layers_in_use
from executor.environment import setup_status
from executor.environment.setup.prepare import PrepareFailed
from executor.locks import exclusive, exclusive_unless_frozen, if_free
from executor.setup_plan import Environment, Record
from superagent.work.lease import Lease

RECORD = "layer.json"
FAILED_PREPARE = "failed-prepare.json"
LIFETIME = timedelta(days=7)
FAILURE_LIFETIME = timedelta(hours=1)


class Request(Record):
    """What a layer is wanted for. `key` and `remedies` are those of `SetUp`."""

    key: str
    remedies: str
    commit: str
    asked_at: datetime
    always_retries: bool


class FailedPrepare(Record):
    request: Request
    ended_at: datetime
    message: str
    log: str


class Build(Record):
    source: str
    key: str
    remedies: str
    environment: Environment
    log: str
    size_bytes: int
    founded_at: datetime  # when the first of the layers that it was built on started from nothing
    started_at: datetime
    ended_at: datetime
    has_failed_twice: bool = False


@dataclass(frozen=True)
class Layer:
    directory: SandboxDirectory
    build: Build

    @property
    def is_fresh(self) -> bool:
        return timezone.now() - self.build.founded_at < LIFETIME

    def serves(self, request: Request) -> bool:
        """A failure may pass, as an outage does, so the next Ticket tries again. After that, one an hour does."""
        build = self.build
        patience = FAILURE_LIFETIME if build.has_failed_twice and not request.always_retries else timedelta()
        would_fail_again = build.remedies == request.remedies and request.asked_at <= build.ended_at + patience
        return build.environment.commit == request.commit and (not build.environment.failures or would_fail_again)


class Shelf:
    """One repository's layers. Every executor that has the work volume shares them, through file locks."""

    def __init__(self, root: Path, lease: Lease) -> None:
        self.root, self._lease = root, lease

    def alike(self, key: str) -> list[Layer]:
        """The fresh layers that were built with these commands and variables, newest first."""
        return [layer for layer in self._finished() if layer.build.key == key and layer.is_fresh]

    def lend(self, to: SandboxDirectory, request: Request) -> Layer | None:
        """The layer for this commit, if there is one. It stays until that directory releases it, or is gone."""
        with self._choosing():
            layer = next((each for each in self.alike(request.key) if each.serves(request)), None)
            if layer:
                to.hold_layer(layer.directory.root)
            return layer

    @contextmanager
    def building(self) -> Iterator[Callable[[], None]]:
        """One build runs at a time, and no layer is discarded meanwhile. Yields a check that the lock is still held."""
        with exclusive_unless_frozen(self.root / "build.lock", self._lease) as require_held:
            self._discard_unused()
            yield require_held

    @contextmanager
    def sharing_failure(self, request: Request) -> Iterator[None]:
        """Around a build. If `prepare` fails, those who waited for the same layer get that failure, and run nothing."""
        record = self.root / FAILED_PREPARE
        with suppress(FileNotFoundError, ValidationError):
            last = FailedPrepare.model_validate_json(record.read_bytes())
            is_same = last.request.model_copy(update={"asked_at": request.asked_at}) == request
            if is_same and request.asked_at <= last.ended_at:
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
        """Does nothing during a build."""
        with if_free(self.root / "build.lock") as is_free:
            if is_free:
                self._discard_unused()

    def _discard_unused(self) -> None:
        """The newest layer stays while it is fresh, for the next Ticket."""
        with self._choosing():
            finished = self._finished()
            needed = layers_in_use() | {layer.directory.root for layer in finished[:1] if layer.is_fresh}
            for layer in finished:
                if layer.directory.root not in needed:
                    setup_status.forget_layer(layer.build.source, layer.build.ended_at)
            for root in {each for each in self.root.iterdir() if each.is_dir()} - needed:
                # The sandbox of a build that was killed may not have ended yet.
                with if_free(SandboxDirectory(root).lock_file) as is_free:
                    if is_free:
                        discard(root)

    @contextmanager
    def _choosing(self) -> Iterator[None]:
        with exclusive(self.root / "choice.lock", self._lease):
            yield

    def _finished(self) -> list[Layer]:
        layers = filter(None, map(_read, self.root.glob(f"*/{RECORD}")))
        return sorted(layers, key=lambda layer: layer.build.ended_at, reverse=True)


def discard_all_unused(lease: Lease) -> None:
    for root in Path(settings.WORK_DIRECTORY).glob("layers/*/"):
        Shelf(root, lease).discard_unused()


def _read(record: Path) -> Layer | None:
    """A record that a power cut has damaged makes no layer."""
    try:
        return Layer(SandboxDirectory(record.parent), Build.model_validate_json(record.read_bytes()))
    except ValidationError:
        return None
