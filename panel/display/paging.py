"""Lists, newest first, paged by id: the thousandth page costs what the first does, and nothing is counted."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.db.models import Max, Model, QuerySet
from django.http import HttpRequest

T = TypeVar("T")
M = TypeVar("M", bound=Model)

PAGE_SIZE = 30
WINDOW = 10_000  # ids that one page looks through, for a filter that no index serves


@dataclass(frozen=True)
class Page(Generic[T]):
    rows: list[T]
    older: str  # the query string of the next page, if there is one
    newest: str  # the query string of the first page, or empty on the first page
    window: int = 0  # how many ids were searched, if the search stopped there before the page was full


def page_of(
    request: HttpRequest, rows: QuerySet[M], *, size: int = PAGE_SIZE, cursor: str = "before", scans: bool = False
) -> Page[M]:
    before, floor = number(request, cursor), 0
    if before:
        rows = rows.filter(pk__lt=before)
    if scans:
        top = before or (rows.model._default_manager.aggregate(last=Max("pk"))["last"] or 0) + 1
        floor = top - WINDOW
        rows = rows.filter(pk__gte=floor)
    found = list(rows.order_by("-pk")[: size + 1])
    newest = with_query(request, **{cursor: None}) if before else ""
    if len(found) > size:
        return Page(found[:size], with_query(request, **{cursor: found[size - 1].pk}), newest)
    if floor > 1:
        return Page(found, with_query(request, **{cursor: floor}), newest, WINDOW)
    return Page(found, "", newest)


def number(request: HttpRequest, name: str) -> int:
    """Returns the query parameter as a number, or 0 unless it is a whole number that a database can hold."""
    return whole_number(request.GET.get(name, "")) or 0


def whole_number(given: str) -> int | None:
    return int(given) if given.isdecimal() and len(given) < 19 else None


def with_query(request: HttpRequest, **changes: Any) -> str:
    query = request.GET.copy()
    for name, value in changes.items():
        query.setlist(name, [] if value is None else [str(value)])
    return f"?{query.urlencode()}"
