"""Holding work, for the whole installation. Sources keep recording."""

from functools import partial

from django.db import transaction

from superagent.work import broker
from superagent.work.models import Pause
from superagent.work.queues import Queue


def pause(*, by: str) -> None:
    Pause.objects.get_or_create(id=1, defaults={"by": by})


def resume() -> None:
    Pause.objects.all().delete()
    for queue in Queue:
        transaction.on_commit(partial(broker.notify_queue, queue))


def is_paused() -> bool:
    return Pause.objects.exists()
