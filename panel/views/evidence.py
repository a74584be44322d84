"""A Ticket's screenshots, and the way into its preview."""

from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.http import require_http_methods, require_safe
from redis import RedisError

from executor.evidence.previews import schedule
from executor.models import Preview
from panel.previews import addresses, visits
from panel.previews.middleware import ENTRANCE
from panel.roles import Role, needs
from superagent.config.text import storable
from superagent.core.tickets.models import Screenshot, Ticket

LOOK_AGAIN_SECONDS = 1


@require_safe
@cache_control(private=True, max_age=24 * 3600)  # it is named for its content
def screenshot(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    data = bytes(get_object_or_404(Screenshot, ticket=pk, name=storable(name)).data)
    headers = {"Cross-Origin-Resource-Policy": "same-origin"}
    return HttpResponse(data, content_type=f"image/{name.rpartition('.')[2]}", headers=headers)


@needs(Role.VIEWER)
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def preview(request: HttpRequest, pk: int) -> HttpResponse:
    """A POST starts the preview. The page waits for it, and goes there: a form may not redirect to another host."""
    ticket = get_object_or_404(Ticket.objects.select_related("evidence"), pk=pk)
    origin, is_possible = addresses.origin_for(pk, request), schedule.is_possible(ticket)
    if request.method == "POST":
        if origin and is_possible:
            schedule.ask_for(ticket)
        return redirect("preview", pk)
    entrance = _entrance(request, ticket, origin) if origin and is_possible and schedule.is_serving(pk) else ""
    context = {
        "ticket": ticket,
        "origin": origin,
        "is_possible": is_possible,
        "entrance": entrance,
        "is_starting": bool(origin) and is_possible and schedule.is_under_way(pk),
        "preview": Preview.objects.filter(ticket=ticket).first(),
    }
    response = render(request, "panel/preview.html", context)
    if entrance or context["is_starting"]:
        response.headers["Refresh"] = f"0; url={entrance}" if entrance else str(LOOK_AGAIN_SECONDS)
    return response


def _entrance(request: HttpRequest, ticket: Ticket, origin: str) -> str:
    asked = ticket.evidence.record.screens_request if ticket.evidence else None
    session = request.session.session_key or ""
    visit = visits.Visit(ticket=ticket.id, origin=origin, page=asked.pages[0] if asked else "/", session=session)
    try:
        return f"{origin}{ENTRANCE}?{urlencode({'pass': visits.issue_pass(visit)})}"
    except RedisError:
        return ""
