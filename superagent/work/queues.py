"""The queues, and the kinds of work that each carries."""

from collections.abc import Callable
from enum import StrEnum

from django.conf import settings
from django.utils.module_loading import import_string

from superagent.work.lease import Lease

# Does the work that `lease.key` names. Returns None when done, or the seconds after which to run again.
Handler = Callable[[Lease], float | None]


class Queue(StrEnum):
    TURNS = "turns"
    EVALS = "evals"
    SHORT = "short"

    @property
    def width(self) -> int:
        """How many rows one process runs at once. For `turns`: 16 slots, the extra one, previews and a rehearsal."""
        return 21 if self is Queue.TURNS else 8

    def handlers(self) -> dict[str, Handler]:
        return {kind: import_string(path) for kind, (queue, path) in settings.WORK_KINDS.items() if queue == self}


def queue_of(kind: str) -> Queue:
    return Queue(settings.WORK_KINDS[kind][0])
