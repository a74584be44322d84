"""The page of the audit record, which says who did what."""

from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from superagent.config.text import storable
from superagent.ops.models import AuditEntry

PER_PAGE = 50
# Any other action goes by the name of its route.
ACTIONS = {
    "configure": _("Change the configuration"),
    "keep-override": _("Keep an override"),
    "use-new-default": _("Use a new default"),
    "sign-in": _("Sign in"),
    "sign-out": _("Sign out"),
    "password": _("Change their password"),
    "set-password": _("Set a password"),
    "add-person": _("Add a person"),
    "set-role": _("Set a role"),
    "switch-off-person": _("Switch a person off"),
    "create-token": _("Create a token"),
    "revoke-token": _("Revoke a token"),
    "rotate-key": _("Change the secret key"),
    "forget-secrets": _("Forget unreadable secrets"),
    "probe": _("Test the set-up"),
    "end-first-run": _("Hide the checklist"),
    "sync": _("Sync an allowed list"),
    "rebuild": _("Rebuild an environment"),
    "try-tests": _("Try the tests"),
    "requests": _("Make a request"),
    "reply": _("Reply"),
    "stop": _("Stop"),
    "retry": _("Retry"),
    "allow-host": _("Allow a host"),
    "allow-sender": _("Allow a sender"),
    "dismiss-unsent": _("Dismiss"),
    "dismiss-delivery": _("Dismiss"),
    "evaluate": _("Evaluate again"),
    "release": _("Release"),
    "dismiss": _("Dismiss"),
    "review": _("Review a Decision"),
    "replay": _("Replay"),
    "pause": _("Pause"),
    "resume": _("Resume"),
}


@require_safe
def audit(request: HttpRequest) -> HttpResponse:
    words = storable(request.GET.get("q", "")).strip()
    matching = Q(actor__icontains=words) | Q(action__icontains=words) | Q(subject__icontains=words)
    page = Paginator(AuditEntry.objects.filter(matching).order_by("-id"), PER_PAGE).get_page(request.GET.get("page"))
    listed = [(entry, _label(entry.action)) for entry in page]
    return render(request, "admin/audit.html", {"page": page, "entries": listed, "words": words})


def _label(action: str) -> object:
    """Returns the action's label. The API's routes have their resource in front, as in `ticket-stop`."""
    return ACTIONS.get(action) or ACTIONS.get(action.partition("-")[2], action)
