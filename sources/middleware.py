"""The middleware that takes a webhook's request straight to its Source's view."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import Resolver404, get_resolver

from superagent.config import store
from superagent.config.request_body import refusal_if_too_large


class WebhookMiddleware:
    """A webhook skips the later middleware: its signature stands in for all that those layers do for people.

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
        except Resolver404:  # the panel's page would cost the webhooks' threads several times as much
            return JsonResponse({"error": "There is no webhook at this address."}, status=404)
        with store.shared_reading():
            response = refusal_if_too_large(request, route.func) or route.func(request, *route.args, **route.kwargs)
        response.headers["Content-Length"] = len(response.content)
        response.headers["Content-Security-Policy"] = "default-src 'none'; frame-ancestors 'none'"
        return response
