"""The middleware that answers every request for a preview's host name. None of those reaches the panel."""

from collections.abc import Callable
from contextlib import suppress
from http.cookies import CookieError

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from redis import RedisError

from executor.evidence.previews import relay, schedule
from executor.evidence.previews.forwarding import REQUEST_HEADERS
from executor.evidence.previews.relay import PageAnswer, PageRequest
from panel.previews import addresses, visits
from panel.previews.visits import Visit

ENTRANCE = "/.superagent/enter"
COOKIE = "superagent_preview"
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'self'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}
NO_VISIT = PageAnswer.of_the_host(403, "Sign in to the panel, and open this preview from its Ticket.")
NOT_RUNNING = PageAnswer.of_the_host(503, "This preview is not running. Open it again from its Ticket in the panel.")
NO_ANSWER = PageAnswer.of_the_host(504, "The preview gave no answer in time.")
NOT_CARRIED = PageAnswer.of_the_host(400, "A preview has no WebSockets, event streams or service workers.")
TOO_LARGE = PageAnswer.of_the_host(413, f"A preview takes requests of up to {relay.LARGEST_BODY >> 20} MB.")


class PreviewMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not addresses.is_previews(host := request.META.get("HTTP_HOST", "")):
            return self._get_response(request)
        try:
            response = _enter(request, host) if request.path_info == ENTRANCE else _response_of(_answer(request, host))
        except RedisError:
            response = _response_of(NOT_RUNNING)
        for name, value in HEADERS.items():
            response.headers[name] = value
        return response


def _enter(request: HttpRequest, host: str) -> HttpResponse:
    if not ((visit := visits.redeem(request.GET.get("pass", ""))) and visit.holds_at(host)):
        return _response_of(NO_VISIT)
    # Another preview may have had this host name before.
    response = HttpResponseRedirect(visit.page, headers={"Clear-Site-Data": '"storage"'})
    is_secure = visit.origin.startswith("https:")
    response.set_cookie(COOKIE, visits.begin(visit), secure=is_secure, httponly=True, samesite="Lax")
    return response


def _answer(request: HttpRequest, host: str) -> PageAnswer:
    token, headers = request.COOKIES.get(COOKIE), request.headers
    if not (token and (visit := visits.find(token)) and visit.holds_at(host)):
        return NO_VISIT
    if headers.get("Origin", visit.origin) != visit.origin:  # another preview is of the same site, and sends the cookie
        return NO_VISIT
    # A service worker would outlive the preview, and see the next visitor's pass.
    if "Service-Worker" in headers or "Upgrade" in headers or headers.get("Accept") == "text/event-stream":
        return NOT_CARRIED
    if int(request.META.get("CONTENT_LENGTH") or 0) > relay.LARGEST_BODY:
        return TOO_LARGE
    if not schedule.is_serving(visit.ticket):
        return NOT_RUNNING
    schedule.note_use(visit.ticket)
    return relay.ask(visit.ticket, _page_request(request, visit)) or NO_ANSWER


def _page_request(request: HttpRequest, visit: Visit) -> PageRequest:
    headers = [(name, value) for name, value in request.headers.items() if value and REQUEST_HEADERS.fullmatch(name)]
    target = request.META.get("RAW_URI", "")
    return PageRequest(
        method=request.method or "GET",
        target=target if target.startswith("/") else request.get_full_path(),
        origin=visit.origin,
        headers=headers,
        body=request.read(),
    )


def _response_of(answer: PageAnswer) -> HttpResponse:
    response = HttpResponse(answer.body, status=answer.status)
    del response.headers["Content-Type"]
    for name, value in answer.headers:
        if name.lower() != "set-cookie":
            response.headers[name] = value
        else:
            with suppress(CookieError):
                response.cookies.load(value)
    response.cookies.pop(COOKIE, None)
    for cookie in response.cookies.values():
        cookie["domain"] = ""  # the parser also finds attributes after a space
    return response
