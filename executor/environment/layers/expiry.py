"""A layer, and for how long and for which requests it may be reused."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from executor.directories import SandboxDirectory
from executor.setup_plan import Environment, Record

LIFETIME = timedelta(days=7)
FAILURE_LIFETIME = timedelta(hours=1)
CLOCKS_DIFFER = timedelta(minutes=1)  # between machines that share the work volume


def is_ahead(stamp: datetime) -> bool:
    """Whether the time was noted while the clock was ahead, so that the age of what has it is unknown."""
    return stamp > timezone.now() + CLOCKS_DIFFER


class LayerRequest(Record):
    """What a layer is wanted for. `key` and `remedies` are the fingerprints that `SetUpRunner` gives."""

    key: str
    remedies: str
    commit: str
    asked_at: datetime
    always_retries: bool


class BuildRecord(Record):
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
    build: BuildRecord

    @property
    def is_fresh(self) -> bool:
        return timezone.now() - self.build.founded_at < LIFETIME and not is_ahead(self.build.ended_at)

    def serves(self, request: LayerRequest) -> bool:
        """Whether the layer will do. A layer with failures is rebuilt once, as an outage may pass, then hourly."""
        build = self.build
        patience = FAILURE_LIFETIME if build.has_failed_twice and not request.always_retries else timedelta()
        would_fail_again = build.remedies == request.remedies and request.asked_at <= build.ended_at + patience
        return build.environment.commit == request.commit and (not build.environment.failures or would_fail_again)
