"""Carrying a preview's requests from the web role to the executor that serves it, and the answers back.

They go through Redis, which both already reach, so an executor needs no port. Each function may raise RedisError.
"""

import time
import uuid

from django.conf import settings
from pydantic import BaseModel, ConfigDict, Field

from superagent.work import broker

LARGEST_BODY = 20 << 20
WAIT_SECONDS = 60
LOOK_SECONDS = 0.5  # less than the client's time limit


class _Carried(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")

    headers: list[tuple[str, str]] = []
    body: bytes = b""


class PageRequest(_Carried):
    method: str
    target: str
    origin: str  # the preview's, as the browser knows it
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)


class PageAnswer(_Carried):
    status: int

    @classmethod
    def of_the_host(cls, status: int, text: str) -> "PageAnswer":
        return cls(status=status, headers=[("Content-Type", "text/plain; charset=utf-8")], body=text.encode())


def ask(ticket_id: int, request: PageRequest) -> PageAnswer | None:
    """Returns None if no answer comes in time."""
    _put(f"requests:{ticket_id}", request)
    deadline = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < deadline:
        if found := _take(f"answer:{request.id}"):
            return PageAnswer.model_validate_json(found)
    return None


def next_request(ticket_id: int) -> PageRequest | None:
    """Waits for a moment at most."""
    found = _take(f"requests:{ticket_id}")
    return PageRequest.model_validate_json(found) if found else None


def answer(request: PageRequest, given: PageAnswer) -> None:
    _put(f"answer:{request.id}", given)


def key(name: str) -> str:
    return f"{settings.REDIS_PREFIX}preview:{name}"


def _put(name: str, message: _Carried) -> None:
    together = broker.client().pipeline()
    together.rpush(key(name), message.model_dump_json())
    together.expire(key(name), WAIT_SECONDS)
    together.execute()


def _take(name: str) -> bytes | str | None:
    found = broker.client().blpop([key(name)], timeout=LOOK_SECONDS)
    return found[1] if found else None
