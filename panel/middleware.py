from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.locale import LocaleMiddleware
from django.shortcuts import render, resolve_url
from django.urls import Resolver404, get_resolver
from django.utils import translation
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRedirect

from panel.roles import role_needed, role_of
from superagent.config import store
from superagent.config.request_body import DEFAULT_LIMIT, TooLarge, require_within


class WebhookMiddleware:
    """Takes a webhook straight to its view. A signature stands in for all that the later layers do for people.

    The host and the size of the body are checked as for any other request.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response
        self._routes = get_resolver(settings.ROOT_URLCONF)

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/webhooks/"):
            return self._get_response(request)
        request.get_host()  # raises DisallowedHost
        try:
            route = request.resolver_match = self._routes.resolve(request.path_info)
        except Resolver404:
            return self._get_response(request)
        with store.steady():
            response = _refusal_of_body(request, route.func) or route.func(request, *route.args, **route.kwargs)
        response.headers["Content-Length"] = len(response.content)
        response.headers["Content-Security-Policy"] = "default-src 'none'; frame-ancestors 'none'"
        return response


class LanguageMiddleware(LocaleMiddleware):
    """People get their language, for the length of their request. Programs get English, whatever they ask for."""

    FOR_PROGRAMS = ("/api/", "/webhooks/", "/metrics", "/healthz", "/readyz")

    def __call__(self, request: HttpRequest) -> Any:
        with translation.override(settings.LANGUAGE_CODE):
            return super().__call__(request)

    def process_request(self, request: HttpRequest) -> None:
        if not request.path_info.startswith(self.FOR_PROGRAMS):
            super().process_request(request)


class BodyLimitMiddleware(MiddlewareMixin):
    """Refuses a body that is too large. One that is declared so is not read at all."""

    def process_view(self, request: HttpRequest, view: Callable[..., object], *_: Any) -> HttpResponse | None:
        return _refusal_of_body(request, view)


def _refusal_of_body(request: HttpRequest, view: Callable[..., object]) -> HttpResponse | None:
    try:
        require_within(request, getattr(view, "body_limit", DEFAULT_LIMIT))
    except TooLarge as error:
        return JsonResponse({"error": str(error)}, status=413)
    return None


class SignInMiddleware(LoginRequiredMiddleware):
    """Every view needs a signed-in person whose role is enough, unless it says otherwise."""

    def process_view(self, request: HttpRequest, view_func: Any, view_args: Any, view_kwargs: Any) -> Any:
        if refusal := super().process_view(request, view_func, view_args, view_kwargs):
            return refusal
        if getattr(view_func, "login_required", True) and role_of(request.user) < role_needed(request, view_func):
            return render(request, "403.html", status=403)
        return None

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if getattr(request, "htmx", False):
            # A plain redirect would put the sign-in page inside the part that was refreshing itself.
            return HttpResponseClientRedirect(resolve_url(settings.LOGIN_URL))
        return super().handle_no_permission(request, view_func)
