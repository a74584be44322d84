"""The note in Redis by which a long connection's process keeps saying whether the connection is up."""

from contextlib import suppress

import redis
from django.conf import settings

from sources.feishu.causes import FeishuCause
from superagent.work import broker

LASTS_SECONDS = 30


def record(source: str, why_down: str) -> None:
    with suppress(redis.RedisError):
        broker.client().set(_key(source), why_down, ex=LASTS_SECONDS)


def why_down(source: str) -> str:
    """Returns why the connection is down. Returns "" while it is up, and while Redis is down, a problem of its own."""
    try:
        note = broker.client().get(_key(source))
    except redis.RedisError:
        return ""
    return note.decode() if isinstance(note, bytes) else FeishuCause.NO_CONNECTION_PROCESS()


def _key(source: str) -> str:
    return f"{settings.REDIS_PREFIX}feishu:connection:{source}"
