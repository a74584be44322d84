"""The limits on a request's body."""

from collections.abc import Callable
from io import BytesIO
from typing import TypeVar

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, JsonResponse

MEGABYTE = 1024 * 1024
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
    """Returns the raw body or raises TooLarge. At most one byte past the limit is ever held."""
    try:
        body: bytes = (request.META["wsgi.input"] if _is_chunked(request) else request).read(limit + 1)
    except OSError as error:
        raise BadRequest("The body was cut off, or its chunks are malformed.") from error
    if len(body) > limit:
        raise TooLarge(limit)
    return body


def refusal_if_too_large(request: HttpRequest, view: Callable[..., object]) -> HttpResponse | None:
    """Returns a 413 response for a body over the limit. A view with a limit of its own reads a chunked body itself."""
    limit, length = getattr(view, "body_limit", DEFAULT_LIMIT), request.META.get("CONTENT_LENGTH", "")
    try:
        if length.isdecimal() and int(length) > limit:
            raise TooLarge(limit)
        if limit == DEFAULT_LIMIT and _is_chunked(request):
            body = read_body(request, limit)
            request.META["CONTENT_LENGTH"], vars(request)["_stream"] = str(len(body)), BytesIO(body)
    except TooLarge as error:
        return JsonResponse({"error": str(error)}, status=413)
    return None


def _is_chunked(request: HttpRequest) -> bool:
    """Whether the body is chunked. Such a request has no Content-Length, so Django takes its body for empty."""
    unmeasured = "CONTENT_LENGTH" not in request.META and "HTTP_TRANSFER_ENCODING" in request.META
    return unmeasured and bool(request.META.get("wsgi.input_terminated"))
