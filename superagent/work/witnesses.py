"""Telling a process that died alone from an installation that went down.

Each claim names a witness: a process of the other role, which keeps announcing in Redis that it lives.
"""

import time
import uuid
from contextlib import suppress

import redis
from django.conf import settings

from superagent.work.broker import client
from superagent.work.queues import Queue

ALIVE_SECONDS = 10  # less than what is left of a dead holder's lease
ANNOUNCE_SECONDS = 1

_PROCESS = uuid.uuid4().hex
_known: dict[str, tuple[float, str]] = {}  # the witness for each of this process's roles, with when it was asked for


def for_claim(queue: Queue) -> str:
    """Announce that this process lives, and return a living process of the other role, or "" if none is known."""
    role, other = ("executor", "worker") if queue is Queue.TURNS else ("worker", "executor")
    asked_at, witness = _known.get(role, (-ANNOUNCE_SECONDS, ""))
    if time.monotonic() - asked_at >= ANNOUNCE_SECONDS:
        witness = ""
        with suppress(redis.RedisError), client().pipeline(transaction=False) as commands:
            for name in (role, _PROCESS):
                commands.set(_alive_key(name), _PROCESS, ex=ALIVE_SECONDS)
            commands.get(_alive_key(other))
            witness = (commands.execute()[-1] or b"").decode()
        _known[role] = time.monotonic(), witness
    return witness


def is_alive(process: str) -> bool:
    try:
        return bool(process and client().exists(_alive_key(process)))
    except redis.RedisError:
        return False


def _alive_key(name: str) -> str:
    return f"{settings.REDIS_PREFIX}alive:{name}"
