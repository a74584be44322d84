"""Redis's client, the queues' messages and locks. None blocks for long, and no state is lost when Redis fails."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

import redis
from django.conf import settings
from kombu.exceptions import OperationalError
from redis.backoff import NoBackoff
from redis.retry import Retry

from superagent.celery import sender
from superagent.work.lease import LEASE, Lease
from superagent.work.queues import Queue

log = logging.getLogger(__name__)

TASK = "superagent.work"
QUIET_SECONDS = 2

_quiet_until = 0.0


@cache
def client() -> redis.Redis:
    return redis.from_url(settings.REDIS_URL, socket_timeout=1, socket_connect_timeout=1, retry=Retry(NoBackoff(), 0))


def notify_queue(queue: Queue) -> None:
    """Tell one Celery process to look at the queue. After a failure the next messages are left to the sweep."""
    global _quiet_until
    if time.monotonic() < _quiet_until:
        return
    try:
        sender.send_task(TASK, kwargs={"queue": queue.value}, queue=queue.value, ignore_result=True, retry=False)
    except (OperationalError, redis.RedisError, OSError) as error:
        _quiet_until = time.monotonic() + QUIET_SECONDS
        # No warning: the sweep gives one, and a command may well run while no Redis does.
        log.debug("Redis took no message; the work is stored and will start later: %s", error)


def unread(queue: Queue) -> int:
    return int(client().llen(settings.REDIS_PREFIX + queue))


@contextmanager
def lock(name: str, lease: Lease) -> Iterator[bool]:
    """Try to take a lock that lasts as long as the lease does. Redis may lose it, so writes still test the lease."""
    held = client().lock(f"{settings.REDIS_PREFIX}lock:{name}", timeout=LEASE.total_seconds(), thread_local=False)
    try:
        taken = held.acquire(blocking=False)
    except redis.RedisError:
        taken = False
    if not taken:
        yield False
        return

    def extend() -> None:
        with suppress(redis.RedisError):
            held.reacquire()

    lease.on_renewal(extend)
    try:
        yield True
    finally:
        with suppress(redis.RedisError):
            held.release()
