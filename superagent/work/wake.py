"""Making work due, and taking it away."""

from functools import partial

from django.db import transaction

from superagent.config.prepared import insert
from superagent.work import broker
from superagent.work.models import Priority, Work
from superagent.work.queues import queue_of

# `excluded` is the row that would have been new, and so is due now. The two databases have no LEAST in common.
_WOKEN_AGAIN = """(kind, key) DO UPDATE SET
    wakes = work_work.wakes + 1,
    due_at = CASE WHEN excluded.due_at < work_work.due_at THEN excluded.due_at ELSE work_work.due_at END,
    priority = CASE WHEN excluded.priority < work_work.priority THEN excluded.priority ELSE work_work.priority END"""


def wake(kind: str, key: object, priority: Priority = Priority.WAKE) -> None:
    """Make work due, as part of the caller's transaction. If it is running, it will run once more."""
    queue = queue_of(kind)
    # New or not, the row is locked, so nobody finishes it before the caller commits.
    insert(Work(kind=kind, key=str(key), queue=queue, priority=priority, wakes=1), on_conflict=_WOKEN_AGAIN)
    transaction.on_commit(partial(broker.notify_queue, queue))


def cancel(kind: str, key: object) -> None:
    """Take work away, as part of the caller's transaction. Its holder can commit nothing more, and soon notices."""
    Work.objects.filter(kind=kind, key=str(key)).delete()
