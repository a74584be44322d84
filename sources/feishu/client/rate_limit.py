"""Feishu takes five messages a second in one chat. All processes count them together, in Redis."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import redis
from django.conf import settings

from superagent.core.ports.failures import RetryLater
from superagent.work import broker

MESSAGES_A_SECOND = 5
LONGEST_CALL_SECONDS = 30
PATIENCE_SECONDS = 5


@contextmanager
def paced(chat: str) -> Iterator[None]:
    """Holds one of the chat's five places until a second after the call: Feishu may count the call at any moment."""
    place = None
    with suppress(redis.RedisError):  # Feishu refuses what is too much, and that is sent again
        place = _take_place(chat)
    try:
        yield
    finally:
        if place:
            with suppress(redis.RedisError):
                broker.client().expire(place, 1)


def _take_place(chat: str) -> str:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        for number in range(MESSAGES_A_SECOND):
            place = f"{settings.REDIS_PREFIX}feishu:pace:{chat}:{number}"
            if broker.client().set(place, 1, nx=True, ex=LONGEST_CALL_SECONDS):
                return place
        time.sleep(0.05)
    raise RetryLater("Too many messages are waiting for this chat.")
