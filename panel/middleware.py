"""The middleware that chooses the language, limits a request's body, and requires a sign-in and a role."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django.middleware.locale import LocaleMiddleware
from django.shortcuts import render
from django.utils import translation
from django.utils.deprecation import MiddlewareMixin

from panel.roles import role_needed, role_of
from panel.submissions import way_back
from superagent.config.request_body import refusal_if_too_large


class LanguageMiddleware(LocaleMiddleware):
    """People get their language, for the length of their request. Programs get English, whatever they ask for."""

    def __call__(self, request: HttpRequest) -> Any:
        with translation.override(settings.LANGUAGE_CODE):
            return super().__call__(request)

    def process_request(self, request: HttpRequest) -> None:
        if not request.path_info.startswith(settings.PATHS_FOR_PROGRAMS):
            super().process_request(request)


class BodyLimitMiddleware(MiddlewareMixin):
    """Refuses a body that is too large, and does so without reading it if its declared length is too large."""

    def process_view(self, request: HttpRequest, view: Callable[..., object], *_: Any) -> HttpResponse | None:
        return refusal_if_too_large(request, view)


class SignInMiddleware(LoginRequiredMiddleware):
    """Every view needs a signed-in person whose role is enough, unless it says otherwise."""

    def process_view(self, request: HttpRequest, view_func: Any, view_args: Any, view_kwargs: Any) -> Any:
        if refusal := super().process_view(request, view_func, view_args, view_kwargs):
            return refusal
        if getattr(view_func, "login_required", True) and role_of(request.user) < role_needed(request, view_func):
            return render(request, "403.html", status=403)
        return None

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if request.method == "POST" or getattr(request, "htmx", False):
            return way_back.to_sign_in(request)
        return super().handle_no_permission(request, view_func)
