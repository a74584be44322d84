"""Leading people back to their page after their session has ended, or from an address that is only a button's."""

import re
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render, resolve_url
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _
from django.views.csrf import csrf_failure as unverified
from django_htmx.http import HttpResponseClientRedirect

from panel.audit_middleware import record_as
from panel.submissions import origin, unsent
from superagent.ops.audit import Outcome
from superagent.work import database_outage


def to_sign_in(request: HttpRequest) -> HttpResponse:
    """Returns the way to the sign-in page, and from there back to the page that sent this form or refresh."""
    page = origin.page_of(request)
    if getattr(request, "htmx", False):
        # A plain redirect would put the sign-in page inside the part that was refreshing itself.
        query = None if page == resolve_url(settings.LOGIN_REDIRECT_URL) else {"next": page}
        return HttpResponseClientRedirect(reverse(settings.LOGIN_URL, query=query))
    if request.path == reverse("sign-out"):
        return redirect_to_login(resolve_url(settings.LOGIN_REDIRECT_URL))
    messages.warning(request, _("Your session has ended, so that was not done. Sign in to go back to where you were."))
    response = redirect_to_login(page)
    unsent.keep(request, response, page)
    return response


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Each sign-in changes the CSRF token, so a page of ours that was open in another tab has a stale one."""
    has_token = re.fullmatch(r"[A-Za-z0-9]{32}|[A-Za-z0-9]{64}", request.POST.get("csrfmiddlewaretoken", ""))
    if not has_token or origin.is_from_elsewhere(request) or not request.resolver_match:
        return unverified(request, reason)
    needs_sign_in = getattr(request.resolver_match.func, "login_required", True)
    if not request.user.is_authenticated:
        return to_sign_in(request) if needs_sign_in else unverified(request, reason)
    if request.path == reverse("sign-in"):
        return redirect(origin.local(request.POST.get("next", "")) or settings.LOGIN_REDIRECT_URL)
    record_as(request, Outcome.DECLINED)
    page = origin.page_of(request)
    response = HttpResponseRedirect(page)
    unsent.keep(request, response, page)
    return response


class WayBackMiddleware(MiddlewareMixin):
    """Gives a page the form that was not sent from it, and gives no person a bare 405."""

    def process_view(self, request: HttpRequest, *_args: Any) -> None:
        is_page = request.method == "GET" and not getattr(request, "htmx", False)
        if not (is_page and unsent.COOKIE in request.COOKIES and request.user.is_authenticated):
            return
        if form := unsent.bring_back(request):
            vars(request)["unsent_form"] = form
            notice = _("Your session had ended, so your last action was not done. Check this page, and do it again.")
            messages.warning(request, notice)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        form = vars(request).get("unsent_form")
        if response.status_code == 405 and not request.path_info.startswith(settings.PATHS_FOR_PROGRAMS):
            if not form:
                return _instead_of_405(request, response)
            list(messages.get_messages(request))  # the page above gives the notice
            unsent.of_browser(request).filter(id=form.id).update(page=(page := origin.page_above(request)))
            return HttpResponseRedirect(page)
        if not form:
            return response
        if text := unsent.text_left_over(request):
            why = _("Your session had ended, and the page no longer has a box for this text.")
            response = render(request, "panel/unsent.html", {"why": why, "text": text})
            add_never_cache_headers(response)
        with database_outage.tolerated():
            form.delete()
        if not unsent.of_browser(request).exists():
            response.delete_cookie(unsent.COOKIE, samesite="Lax")
        return response


def _instead_of_405(request: HttpRequest, refusal: HttpResponse) -> HttpResponse:
    page = origin.page_above(request)
    if request.method == "GET" and "text/html" in request.headers.get("Accept", ""):
        messages.info(request, _("That address belongs to a button, so opening it did nothing."))
        return HttpResponseRedirect(page)
    response = render(request, "405.html", {"page": page}, status=405)
    response["Allow"] = refusal.get("Allow", "")
    return response
