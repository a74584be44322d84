"""Wakes Celery processes for rows that no message announces: delayed or expired rows, and those of lost messages."""

import logging
from collections.abc import Callable

import redis
from django.db import Error as DatabaseError
from django.db import close_old_connections

from superagent.work import broker
from superagent.work.lease import stopping
from superagent.work.models import Work
from superagent.work.queues import Queue

log = logging.getLogger(__name__)

INTERVAL_SECONDS = 2


def sweep() -> None:
    """Send each queue at least one message, whose arrival shows that its processes live. Messages never pile up."""
    for queue in Queue:
        due = Work.objects.claimable().filter(queue=queue)[: queue.width].count()
        for _ in range(max(due, 1) - broker.unread(queue)):
            broker.notify_queue(queue)


def sweep_until_stopped(*, before_each: Callable[[], None]) -> None:
    while not stopping.is_set():
        close_old_connections()
        try:
            before_each()
            sweep()
        except (DatabaseError, redis.RedisError) as error:
            log.warning("The sweep failed and will be tried again: %s", error)
        stopping.wait(INTERVAL_SECONDS)
