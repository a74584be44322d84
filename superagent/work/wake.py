"""Making work due, and taking it away."""

from functools import partial

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Least, Now

from superagent.work import broker
from superagent.work.models import Priority, Work
from superagent.work.queues import queue_of


def wake(kind: str, key: object, priority: Priority = Priority.WAKE) -> None:
    """Make work due, as part of the caller's transaction. If it is running, it will run once more."""
    queue, row, woken = queue_of(kind), Work.objects.filter(kind=kind, key=str(key)), 0
    while not woken:  # a holder may finish the row between these two statements
        Work.objects.bulk_create([Work(kind=kind, key=str(key), queue=queue, priority=priority)], ignore_conflicts=True)
        # This locks the row, so nobody finishes it before the caller commits.
        woken = row.update(wakes=F("wakes") + 1, due_at=Least("due_at", Now()), priority=Least("priority", priority))
    transaction.on_commit(partial(broker.notify_queue, queue))


def cancel(kind: str, key: object) -> None:
    """Take work away, as part of the caller's transaction. Its holder can commit nothing more, and soon notices."""
    Work.objects.filter(kind=kind, key=str(key)).delete()
