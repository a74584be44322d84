from functools import partial

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Least, Now

from superagent.work import broker
from superagent.work.models import Priority, Work
from superagent.work.queues import queue_of


def wake(kind: str, key: object, priority: Priority = Priority.WAKE) -> None:
    """Make work due, as part of the caller's transaction. If it is running, it will run once more."""
    queue = queue_of(kind)
    row = Work.objects.filter(kind=kind, key=str(key))
    # The update comes last even for a new row: it locks the row, so nobody finishes it before the caller commits.
    while not row.update(
        wakes=F("wakes") + 1, due_at=Least("due_at", Now()), priority=Least("priority", priority.value)
    ):
        Work.objects.bulk_create([Work(kind=kind, key=str(key), queue=queue, priority=priority)], ignore_conflicts=True)
    transaction.on_commit(partial(broker.nudge, queue))
