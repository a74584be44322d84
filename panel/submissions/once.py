"""Carrying a form out once, however often a reload, Back or a double click sends it."""

import json
import time
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import quote

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext_lazy as _

from panel.audit_middleware import outcome_of, record_as
from panel.roles import Role, role_needed
from panel.submissions import form_key, origin
from superagent.ops.audit import Outcome
from superagent.ops.models import Submission
from superagent.work import database_outage

V = TypeVar("V", bound=Callable[..., object])

PATIENCE_SECONDS = 5
# It holds the key of the form that was last carried out, which tells drafts.js to drop that form's draft.
SENT_COOKIE = "sent_form"
REPEATED = _("This form was sent already, so nothing was done a second time.")
UNDER_WAY = _("This form was sent already, and has had no answer yet. Reload the page to see what came of it.")


def answers_in_place(repeated: object) -> Callable[[V], V]:
    """Mark a view whose success is a page and no redirect. `repeated` is the notice for a repeat."""

    def mark(view: V) -> V:
        vars(view)["notice_for_a_repeat"] = repeated
        return view

    return mark


class OnceMiddleware(MiddlewareMixin):
    """A repeat has the same key and the same fields, and leads to the same page. A refused form may be sent again."""

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        if not _is_guarded(request, view):
            return None
        fingerprint = _fingerprint(request)
        if not (earlier := _claim(fingerprint)):
            vars(request)["claimed"] = fingerprint, hasattr(view, "notice_for_a_repeat")
            return None
        record_as(request, None)
        if not earlier.led_to:
            messages.warning(request, UNDER_WAY)
            return HttpResponseRedirect(origin.page_of(request))
        messages.info(request, getattr(view, "notice_for_a_repeat", REPEATED))
        return _with_sent_cookie(request, HttpResponseRedirect(earlier.led_to))

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if "claimed" not in vars(request):
            return response
        fingerprint, is_in_place = vars(request)["claimed"]
        led_to = response.get("Location", request.get_full_path() if is_in_place else "")
        is_done = led_to and outcome_of(request, response) is Outcome.DONE
        with database_outage.tolerated():  # what was done must not be answered as if it had failed
            if is_done:
                Submission.objects.filter(pk=fingerprint).update(led_to=led_to)
            else:
                Submission.objects.filter(pk=fingerprint).delete()
        return _with_sent_cookie(request, response) if is_done else response


def _is_guarded(request: HttpRequest, view: object) -> bool:
    """What a viewer may send, such as the button that opens a preview, is meant to work each time."""
    is_action = getattr(view, "login_required", True) and role_needed(request, view) > Role.VIEWER
    return request.method == "POST" and is_action and form_key.FIELD in request.POST


def _fingerprint(request: HttpRequest) -> str:
    """The form's random key goes into it and is not stored, so no password can be guessed from it."""
    fields = sorted(each for each in request.POST.lists() if each[0] != "csrfmiddlewaretoken")
    sent = json.dumps([request.user.pk, request.path, fields])
    return salted_hmac("panel.submissions.once", sent, algorithm="sha256").hexdigest()


def _claim(fingerprint: str) -> Submission | None:
    """Returns the earlier Submission, or None if this is the first.

    A browser shows the answer to the second click of two, which therefore waits for what comes of the first.
    """
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        submission, is_first = Submission.objects.get_or_create(pk=fingerprint)
        if is_first:
            return None
        if submission.led_to or time.monotonic() > deadline:
            return submission
        time.sleep(0.05)


def _with_sent_cookie(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    key = quote(request.POST.get(form_key.FIELD, "")[:64])
    response.set_cookie(SENT_COOKIE, key, secure=settings.SESSION_COOKIE_SECURE, samesite="Lax")
    return response
