"""The page of the audit record, which says who did what."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from panel.admin.record import subjects
from panel.admin.record.actions import label_of
from panel.admin.record.matching import matching
from superagent.config.text import storable
from superagent.ops.models import AuditEntry

PER_PAGE = 50


@require_safe
def audit(request: HttpRequest) -> HttpResponse:
    words = storable(request.GET.get("q", "")).strip()
    found = AuditEntry.objects.filter(matching(words)).order_by("-id")
    page = Paginator(found, PER_PAGE).get_page(request.GET.get("page"))
    titles = subjects.ticket_titles(entry.subject for entry in page)
    listed = [(entry, _worded(entry, titles)) for entry in page]
    return render(request, "admin/audit.html", {"page": page, "entries": listed, "words": words})


def _worded(entry: AuditEntry, titles: dict[str, str]) -> dict[str, object]:
    things = subjects.things_in(entry.action, entry.subject, titles)
    return {"actor": subjects.name_of_actor(entry.actor), "action": label_of(entry.action), "things": things}
