"""Whether a Source's long connection is up. Its process keeps saying so in Redis."""

from contextlib import suppress

import redis
from django.conf import settings

from superagent.config.fields import gettext_noop as _
from superagent.work import broker

LASTS_SECONDS = 30


def record(source: str, why_down: str) -> None:
    with suppress(redis.RedisError):
        broker.client().set(_key(source), why_down, ex=LASTS_SECONDS)


def why_down(source: str) -> str:
    """Empty while it is up, and while Redis is down, which is a problem of its own."""
    try:
        note = broker.client().get(_key(source))
    except redis.RedisError:
        return ""
    return note.decode() if isinstance(note, bytes) else _("No process holds it. Start one with: superagent feishu")


def _key(source: str) -> str:
    return f"{settings.REDIS_PREFIX}feishu:connection:{source}"
