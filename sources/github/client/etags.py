"""Replies kept in Redis, so that a read can be conditional: a 304 costs no quota. Without Redis, reads are plain."""

import hashlib
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import redis
from django.conf import settings
from pydantic import BaseModel

from superagent.work import broker

KEPT_SECONDS = 6 * 3600
MOST_REPLIES = 2000  # for each account; the least recently used go first
LARGEST_REPLY = 128 * 1024  # compressed
QUIET_SECONDS = 30

_quiet_until = 0.0


class CachedReply(BaseModel):
    body: Any
    etag: str = ""
    next_page: str | None = None


class CacheEntry:
    """The cached reply to one address. What one credential was shown is never given to another."""

    def __init__(self, account: str, token: str, address: str) -> None:
        self._index = f"{settings.REDIS_PREFIX}github:{account}:etags"
        self._key = f"{self._index}:{hashlib.sha256(f'{token} {address}'.encode()).hexdigest()}"

    def read(self) -> CachedReply | None:
        if time.monotonic() < _quiet_until:
            return None
        with _ignoring_redis_errors():
            steps = broker.client().pipeline(transaction=False)
            steps.getex(self._key, ex=KEPT_SECONDS)
            steps.zadd(self._index, {self._key: time.time()}, xx=True)
            steps.expire(self._index, KEPT_SECONDS)
            if packed := steps.execute()[0]:
                return CachedReply.model_validate_json(zlib.decompress(packed))
        return None

    def keep(self, reply: CachedReply) -> None:
        if not reply.etag or time.monotonic() < _quiet_until:
            return
        with _ignoring_redis_errors():
            if len(packed := zlib.compress(reply.model_dump_json().encode())) > LARGEST_REPLY:
                return
            steps = broker.client().pipeline()
            steps.set(self._key, packed, ex=KEPT_SECONDS)
            steps.zadd(self._index, {self._key: time.time()})
            steps.expire(self._index, KEPT_SECONDS)
            steps.zrange(self._index, 0, -MOST_REPLIES - 1)
            if oldest := steps.execute()[-1]:
                steps.delete(*oldest)
                steps.zrem(self._index, *oldest)
                steps.execute()


@contextmanager
def _ignoring_redis_errors() -> Iterator[None]:
    global _quiet_until
    try:
        yield
    except redis.TimeoutError:  # a frozen Redis would add its timeout to every read
        _quiet_until = time.monotonic() + QUIET_SECONDS
    except (redis.RedisError, ValueError):  # ValueError: a reply with a lone surrogate cannot be encoded
        pass
