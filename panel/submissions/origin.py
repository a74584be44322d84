"""The page of ours from which a request came. No address here can lead to another site."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import TypeVar
from urllib.parse import quote, urlsplit

from django.conf import settings
from django.http import HttpRequest
from django.urls import is_valid_path, reverse
from django.utils.http import url_has_allowed_host_and_scheme

V = TypeVar("V", bound=Callable[..., object])


def sent_from(route: str) -> Callable[[V], V]:
    """Mark a button's view with the route of its page, where that is not the page above its address."""

    def mark(view: V) -> V:
        vars(view)["page_route"] = route
        return view

    return mark


def referring_page(request: HttpRequest) -> str | None:
    """Returns the path and query of the page, if the browser names one of ours."""
    address = request.headers.get("HX-Current-URL") or request.headers.get("Referer", "")
    if not _is_ours(request, address):
        return None
    return local(urlsplit(address)._replace(scheme="", netloc="").geturl())


def local(page: str) -> str | None:
    """Returns the address if it is a path on this site."""
    return page if page.startswith("/") and url_has_allowed_host_and_scheme(page, None) else None


def page_of(request: HttpRequest) -> str:
    """Most forms are sent to their own page. The address of any other leads on to the page above it."""
    return referring_page(request) or request.get_full_path()


def page_above(request: HttpRequest) -> str:
    """Returns the nearest page above a button's address, such as the Ticket's for /tickets/7/stop/."""
    view = request.resolver_match.func if request.resolver_match else None
    if route := getattr(view, "page_route", ""):
        return reverse(route)
    above = (f"{each}/" for each in PurePosixPath(request.path_info).parents[:-1])
    return next((quote(path) for path in above if is_valid_path(path)), reverse("overview"))


def is_from_elsewhere(request: HttpRequest) -> bool:
    """Whether another site's page sent the request. A browser names the origin of every POST."""
    return any(
        not _is_ours(request, request.headers[name]) for name in ("Origin", "Referer") if name in request.headers
    )


def _is_ours(request: HttpRequest, address: str) -> bool:
    hosts = {request.get_host(), urlsplit(settings.PUBLIC_URL or "").netloc}
    return address != "null" and url_has_allowed_host_and_scheme(address, hosts)
