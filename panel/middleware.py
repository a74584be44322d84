from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import resolve_url
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRedirect

from superagent.config.body import DEFAULT_LIMIT, TooLarge


class BodyLimitMiddleware(MiddlewareMixin):
    """Refuses a body that is declared too large, before any of it is read."""

    def process_view(self, request: HttpRequest, view: Callable[..., object], *_: Any) -> HttpResponse | None:
        limit = getattr(view, "body_limit", DEFAULT_LIMIT)
        length = request.META.get("CONTENT_LENGTH", "")
        if length.isdecimal() and int(length) > limit:
            return JsonResponse({"error": str(TooLarge(limit))}, status=413)
        return None


class SignInMiddleware(LoginRequiredMiddleware):
    """Every view needs a signed-in person unless it says otherwise."""

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if getattr(request, "htmx", False):
            # A plain redirect would put the sign-in page inside the part that was refreshing itself.
            return HttpResponseClientRedirect(resolve_url(settings.LOGIN_URL))
        return super().handle_no_permission(request, view_func)
