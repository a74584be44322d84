"""The limits on a request's body."""

from collections.abc import Callable
from typing import TypeVar

from django.http import HttpRequest

MEGABYTE = 1024 * 1024
WEBHOOK_LIMIT = 25 * MEGABYTE
DEFAULT_LIMIT = 5 * MEGABYTE // 2

V = TypeVar("V", bound=Callable[..., object])


class TooLarge(Exception):
    def __init__(self, limit: int) -> None:
        super().__init__(f"The body is larger than the limit of {limit / MEGABYTE:g} MB.")


def body_limit(limit: int) -> Callable[[V], V]:
    """Give a view a limit of its own."""

    def mark(view: V) -> V:
        vars(view)["body_limit"] = limit
        return view

    return mark


def read_body(request: HttpRequest, limit: int) -> bytes:
    """The raw bytes, of which at most one past the limit is ever held."""
    # Django takes a chunked request, which has no Content-Length, for an empty one.
    chunked = "CONTENT_LENGTH" not in request.META and request.META.get("wsgi.input_terminated")
    body: bytes = (request.META["wsgi.input"] if chunked else request).read(limit + 1)
    if len(body) > limit:
        raise TooLarge(limit)
    return body
