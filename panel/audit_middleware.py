"""Writes sign-ins, and every request that may change something, to the audit record, so that no view has to."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from panel.roles import SAFE_METHODS
from superagent.ops import audit
from superagent.ops.audit import Outcome
from superagent.ops.models import AuditEntry
from superagent.work import database_outage


class AuditMiddleware(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        route = request.resolver_match
        if request.method in SAFE_METHODS or not route or response.status_code in {405, 503}:
            return response
        # The path of a view that is open to all, such as the one-time link, may itself be a secret.
        is_guarded = getattr(route.func, "login_required", True) or getattr(request, "auth", None)
        if not is_guarded or not request.user.is_authenticated:
            return response
        if not (outcome := outcome_of(request, response)):
            return response
        # The admin's operations write their own entries, which say more, in their own transactions.
        if route.namespace != "admin" or outcome is Outcome.FORBIDDEN:
            action = route.url_name or request.path.rstrip("/").rpartition("/")[2]
            with database_outage.tolerated():  # what was done must not be answered as if it had failed
                audit.record(request.user.get_username(), action, request.path, outcome)
        return response


def record_as(request: HttpRequest, outcome: Outcome | None) -> None:
    """Give the outcome of a request that reaches no view. With None, it is left off the record."""
    vars(request)["outcome"] = outcome


def outcome_of(request: HttpRequest, response: HttpResponse) -> Outcome | None:
    outcome: Outcome | None = vars(request).get("outcome", Outcome.DONE)
    if outcome is not Outcome.DONE:
        return outcome
    if response.status_code == 403:
        return Outcome.FORBIDDEN
    return Outcome.DECLINED if response.status_code >= 400 or _has_error_message(request) else Outcome.DONE


def _has_error_message(request: HttpRequest) -> bool:
    """Whether the view left an error message, as a declined button does before it goes back to its page."""
    notices: Any = messages.get_messages(request)
    if not notices.added_new:
        return False
    were_shown, read = notices.used, list(notices)
    notices.used = were_shown
    for notice in read:
        notice.message = str(notice.message)  # Django resolves a lazy text only in a notice that nobody has read
    return bool(read[-1].level >= messages.ERROR)


def signed_in(user: User, **_: Any) -> None:
    audit.record(user.username, "sign-in")


def signed_out(user: User | None, **_: Any) -> None:
    if user:
        audit.record(user.username, "sign-out")


def sign_in_failed(credentials: dict[str, str], **_: Any) -> None:
    """Record a failed sign-in, but not for an unknown name, which may be a password."""
    if User.objects.filter(username=(name := credentials.get("username", ""))).exists():
        record_refused_sign_in(name)


def record_refused_sign_in(name: str, subject: str = "") -> None:
    """Record it, but not so often as to fill a disk."""
    since = timezone.now() - settings.AXES_COOLOFF_TIME
    lately = AuditEntry.objects.filter(actor=name, action="sign-in", outcome=Outcome.FORBIDDEN, at__gt=since)
    if lately.filter(subject=subject).count() < settings.AXES_FAILURE_LIMIT:
        audit.record(name, "sign-in", subject, Outcome.FORBIDDEN)
