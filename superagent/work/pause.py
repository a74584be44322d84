"""Holding work, for the whole installation. Sources keep recording."""

from functools import partial

from django.conf import settings
from django.db import transaction

from superagent.work import broker
from superagent.work.lease import Interrupted, Lease
from superagent.work.models import Pause
from superagent.work.queues import Queue


class Paused(Interrupted):
    """The holder must rest until the pause ends. That is neither a failure nor a crash."""


def pause(*, by: str) -> None:
    Pause.objects.get_or_create(id=1, defaults={"by": by})


def resume() -> None:
    Pause.objects.all().delete()
    for queue in Queue:
        transaction.on_commit(partial(broker.notify_queue, queue))


def is_paused() -> bool:
    return Pause.objects.exists()


def require_unpaused(lease: Lease) -> None:
    """Raise Paused if a pause holds this kind of work. Call it before each model call."""
    if lease.work.kind in settings.PAUSED_KINDS and is_paused():
        raise Paused("Work is paused.")
