"""The limits on a request's body."""

from collections.abc import Callable
from typing import TypeVar

from django.http import HttpRequest, HttpResponse, JsonResponse

MEGABYTE = 1024 * 1024
DEFAULT_LIMIT = 5 * MEGABYTE // 2
WEBHOOK_LIMIT = 25 * MEGABYTE  # the largest that any view has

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
    """Returns the raw body or raises TooLarge. At most one byte past the limit is ever held."""
    if len(body := request.read(limit + 1)) > limit:
        raise TooLarge(limit)
    return body


def refusal_if_too_large(request: HttpRequest, view: Callable[..., object]) -> HttpResponse | None:
    """Returns a 413 response for a body over the view's limit. The server states a chunked body's length too."""
    limit, length = getattr(view, "body_limit", DEFAULT_LIMIT), request.META.get("CONTENT_LENGTH", "")
    if length.isdecimal() and int(length) > limit:
        return JsonResponse({"error": str(TooLarge(limit))}, status=413)
    return None
