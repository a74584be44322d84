"""The pages that show Sources and the webhooks that they got."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from panel.display.badges import badge, filter_options
from panel.display.paging import page_of
from panel.views.read_only import read_only
from panel.why_ignored.deliveries import diagnose
from policy import versions
from policy.schema import Policy, SourcePolicy
from superagent.config import store
from superagent.core.lessons import selection
from superagent.core.lessons.models import Lesson
from superagent.core.threads.models import Delivery, Source, Trigger
from superagent.ops.setup import checklist_probes, project_tests
from superagent.work.models import FAILURES_IN_A_ROW, Work

MOST_RETIRED = 30


@dataclass(frozen=True)
class SourceSummary:
    source: Source
    table: dict[str, Any]  # its settings, as far as they were given
    lists: SourcePolicy
    mode: str
    heard_at: datetime | None
    errors: list[str]  # why connecting, polling or syncing keeps failing

    @property
    def people(self) -> list[str]:
        return sorted({*self.lists.allowed, *(name.lower() for name in self.lists.synced.values())})

    @property
    def mode_label(self) -> object:
        return badge("mode", self.mode)[0]

    @property
    def webhook_path(self) -> str:
        is_called = self.table.get("transport", "webhook") == "webhook"
        return f"/webhooks/{self.source.kind}/{self.table.get('account', self.source.name)}/" if is_called else ""


@read_only
def sources(request: HttpRequest) -> HttpResponse:
    context = {"sources": _summaries(), **_deliveries(request, Delivery.objects.all(), is_indexed=True)}
    return render(request, "panel/sources.html", context)


@read_only
def source(request: HttpRequest, name: str) -> HttpResponse:
    if not (summary := next((each for each in _summaries() if each.source.name == name), None)):
        raise Http404
    address = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
    context: dict[str, Any] = {"summary": summary, "address": address}
    if summary.source.kind in checklist_probes.repository_kinds():
        [status] = project_tests.statuses([name])
        started, ended = status.setup.started_at, status.setup.ended_at
        context |= {"status": status, "seconds": round((ended - started).total_seconds()) if started and ended else 0}
        context["lessons"] = _lessons(summary.source)
    context |= _deliveries(request, Delivery.objects.filter(source=name), is_indexed=False)
    return render(request, "panel/source.html", context)


def _lessons(source: Source) -> dict[str, Any]:
    lessons = Lesson.objects.of(source.port.workplace(source.name, ""))
    active, retired = list(lessons.active()), lessons.filter(state=Lesson.State.RETIRED).order_by("-retired_at", "-id")
    return {"active": active, "retired": retired[:MOST_RETIRED], "left_out": selection.crowded_out(active)}


def _summaries() -> list[SourceSummary]:
    tables, version = store.current().document.get("sources", {}), versions.latest()
    policy = version.policy if version else Policy()
    # As a range: for an equality PostgreSQL would read all Triggers backwards to find those of a quiet Source.
    own = Trigger.objects.filter(source__gte=OuterRef("pk"), source__lte=OuterRef("pk"))
    latest = own.order_by("-source_id", "-id").values("received_at")[:1]
    rows = Source.objects.filter(name__in=tables).select_related("position").annotate(heard_at=Subquery(latest))
    failing = Work.objects.filter(kind__in=["connect", "poll", "sync"], failures__gte=FAILURES_IN_A_ROW)
    errors = list(failing.order_by("kind").values_list("key", "error"))
    summaries = []
    for each in rows.order_by("-enabled", "name"):
        name, lists = each.name, policy.of(each.name)
        own_errors = list(dict.fromkeys(error for key, error in errors if key == name))
        summaries.append(SourceSummary(each, tables[name], lists, policy.mode_of(name), each.heard_at, own_errors))
    return summaries


def _deliveries(request: HttpRequest, rows: QuerySet[Delivery], *, is_indexed: bool) -> dict[str, Any]:
    """Returns the context of `_deliveries.html`. Only failures have an index, as each index slows every webhook."""
    chosen = given if (given := request.GET.get("outcome", "")) in Delivery.Outcome.values else ""
    if chosen:
        rows, is_indexed = rows.filter(outcome=chosen), False
    if chosen == Delivery.Outcome.FAILED:
        rows, is_indexed = rows.filter(payload__isnull=False), True
    page = page_of(request, rows.defer("payload"), scans=not is_indexed)
    deliveries = [(each, diagnose(each)) for each in page.rows]
    return {"page": page, "deliveries": deliveries, "chosen": chosen, "outcomes": filter_options("delivery")}
