"""Whether background work is being done, as `/readyz` reports it."""

from contextlib import suppress

import redis
from django.conf import settings
from django.db import Error as DatabaseError

from superagent.work.broker import client
from superagent.work.models import Work
from superagent.work.queues import Queue

PULSE_SECONDS = 10


def _pulse_key(queue: Queue) -> str:
    return f"{settings.REDIS_PREFIX}pulse:{queue}"


def record_pulse(queue: Queue) -> None:
    with suppress(redis.RedisError):
        client().set(_pulse_key(queue), 1, ex=PULSE_SECONDS)


def silent_queues() -> list[Queue]:
    """Returns the queues on which no message has lately gone all the way from the sweep to a Celery process."""
    pulses = client().mget([_pulse_key(queue) for queue in Queue])
    return [queue for queue, pulse in zip(Queue, pulses, strict=True) if pulse is None]


def is_ready() -> bool:
    """Whether the database answers, and the scheduler's messages reach a Celery process on every queue."""
    try:
        Work.objects.exists()
        return not silent_queues()
    except (DatabaseError, redis.RedisError):
        return False
