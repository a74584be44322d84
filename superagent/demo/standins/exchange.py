"""The two halves of an HTTP exchange, as a stand-in's routes see them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.message import Message
from typing import Any, Self

Json = dict[str, Any]


@dataclass(eq=False)
class Request:
    """A request with its path decoded and its body unchunked and unzipped. Header names match in any case."""

    method: str
    path: str
    query: dict[str, str]
    headers: Message = field(repr=False)
    body: bytes = field(repr=False)
    status: int | None = None
    """The status of the reply; None while the request is being served, and if it was dropped."""

    @property
    def json(self) -> Json:
        try:
            value = json.loads(self.body)
        except ValueError:
            value = None
        if not isinstance(value, dict):
            raise Refusal(400, "Problems parsing JSON")
        return value


@dataclass(frozen=True)
class Response:
    status: int
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Self:
        """Returns a reply with the value as its JSON body."""
        headers = {"Content-Type": "application/json; charset=utf-8", **(headers or {})}
        return cls(status, json.dumps(value).encode(), headers)


class Refusal(Exception):
    """An error reply, which each stand-in words in its own service's format."""

    def __init__(
        self, status: int, message: str, *, headers: Mapping[str, str] | None = None, details: Json | None = None
    ) -> None:
        super().__init__(message)
        self.status = status
        self.message = message
        self.headers = dict(headers or {})
        self.details = details or {}
