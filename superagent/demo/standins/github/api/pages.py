"""Answering with one page of a list, and the `Link` header that names the other pages."""

from collections.abc import Callable, Sequence
from typing import TypeVar
from urllib.parse import quote, urlencode

from superagent.demo.standins.exchange import Json, Request, Response
from superagent.demo.standins.github.site import Site

DEFAULT_SIZE = 30
LARGEST_SIZE = 100

T = TypeVar("T")


def page(
    site: Site, request: Request, items: Sequence[T], shape: Callable[[T], Json], *, key: str = "", **fields: object
) -> Response:
    """Returns the page that was asked for: a list, or with `key` an object that holds it, the total and `fields`."""
    size = min(_positive(request, "per_page", DEFAULT_SIZE), LARGEST_SIZE)
    number = _positive(request, "page", 1)
    last = -(-len(items) // size)
    others: dict[str, int] = {}
    if number < last:
        others |= {"next": number + 1, "last": last}
    if number > 1:
        others |= {"prev": number - 1, "first": 1}
    address = f"{site.url}{site.prefix}{quote(request.path)}"
    link = ", ".join(
        f'<{address}?{urlencode({**request.query, "page": other})}>; rel="{relation}"'
        for relation, other in others.items()
    )
    shown = [shape(item) for item in items[(number - 1) * size : number * size]]
    body = {**fields, "total_count": len(items), key: shown} if key else shown
    return Response.of(body, headers={"Link": link} if link else None)


def _positive(request: Request, name: str, default: int) -> int:
    value = request.query.get(name, "")
    return int(value) if value.isdecimal() and int(value) else default
