"""Earlier versions of the Policy and of the prompts. Restoring one makes a new version."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from panel.admin import differences
from panel.admin.forms.wording import for_a_form
from panel.admin.setting_names import name_of
from policy.models import PolicyVersion
from policy.schema import Policy
from prompts.models import PromptVersion
from prompts.schema import Prompts
from superagent.config.store import Document
from superagent.ops.configuration import config_change, documents
from superagent.ops.configuration.config_file import BadKeys
from superagent.ops.configuration.edit_conflicts import EditBasis, EditConflict

PER_PAGE = 20


@dataclass(frozen=True)
class Versioned:
    model: Any
    schema: type[Policy | Prompts]
    title: object


VERSIONED = {
    "policy": Versioned(PolicyVersion, Policy, gettext_lazy("Policy")),
    "prompts": Versioned(PromptVersion, Prompts, gettext_lazy("Prompts")),
}


@require_safe
def history(request: HttpRequest, table: str) -> HttpResponse:
    versions = VERSIONED[table].model.objects.order_by("-number")
    page = Paginator(versions, PER_PAGE).get_page(request.GET.get("page"))
    start = (page.number - 1) * PER_PAGE
    found = list(versions[start : start + PER_PAGE + 1])
    entries = [
        (each, differences.between(_content(table, before), _content(table, each), table))
        for each, before in pairwise([*found, None])
    ]
    context = {"table": table, "title": VERSIONED[table].title, "page": page, "entries": entries[:PER_PAGE]}
    return render(request, "admin/history.html", context)


def version(request: HttpRequest, table: str, number: int) -> HttpResponse:
    found = get_object_or_404(VERSIONED[table].model, number=number)
    # A synced group stays as it is today.
    content = found.typed if isinstance(found, PolicyVersion) else _content(table, found)
    if request.method == "POST":
        basis = EditBasis((table,), request.POST.get("basis", ""))
        try:
            config_change.apply({table: content}, author=request.user.get_username(), replacing=basis)
        except EditConflict:
            messages.error(request, _("Someone saved meanwhile, so nothing was restored. Look at the changes again."))
        except BadKeys as bad:
            why = "; ".join(f"{name_of(key)}: {for_a_form(cause)}" for key, cause in bad.errors)
            messages.error(request, _("This version no longer fits the configuration: %(why)s") % {"why": why})
        else:
            messages.success(request, _("Version %(number)d is restored.") % {"number": number})
            return redirect(f"admin:{table}-history")
        return redirect(request.path)
    document = documents.current()
    changes = differences.between(document[table], content, table)
    title, basis = VERSIONED[table].title, EditBasis.of(document, [table])
    context = {"table": table, "title": title, "version": found, "changes": changes, "basis": basis}
    return render(request, "admin/version.html", context)


def _content(table: str, version: PolicyVersion | PromptVersion | None) -> Document:
    """Returns the table as that version had it. With no version, returns the defaults."""
    content = getattr(version, table) if version else VERSIONED[table].schema()
    return content.model_dump(mode="json")
