"""Sources, and the webhooks that they got."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from panel.display.badges import BADGES
from panel.display.paging import page_of
from panel.views.read_only import reads
from panel.why_ignored.deliveries import verdict_of
from policy import versions
from policy.schema import Policy, SourcePolicy
from superagent.config import store
from superagent.config.schema import RepositorySettings
from superagent.core.threads.models import Delivery, Source, Trigger
from superagent.ops.setup import project_tests
from superagent.work.models import FAILURES_IN_A_ROW, Work


@dataclass(frozen=True)
class Summary:
    source: Source
    table: dict[str, Any]  # its settings, as far as they were given
    lists: SourcePolicy
    mode: str
    heard_at: datetime | None
    errors: list[str]  # of its connecting, polling and syncing

    @property
    def people(self) -> list[str]:
        return sorted({*self.lists.allowed, *(name.lower() for name in self.lists.synced.values())})

    @property
    def is_repository(self) -> bool:
        return issubclass(self.source.port.settings_schema or object, RepositorySettings)

    @property
    def webhook_path(self) -> str:
        is_called = self.table.get("transport", "webhook") == "webhook"
        return f"/webhooks/{self.source.kind}/{self.table.get('account', self.source.name)}/" if is_called else ""


@reads
def sources(request: HttpRequest) -> HttpResponse:
    context = {"sources": _summaries(), **_deliveries(request, Delivery.objects.all(), is_indexed=True)}
    return render(request, "panel/sources.html", context)


@reads
def source(request: HttpRequest, name: str) -> HttpResponse:
    if not (summary := next((each for each in _summaries() if each.source.name == name), None)):
        raise Http404
    context = {
        "summary": summary,
        "address": settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/"),
        **(_environment(name) if summary.is_repository else {}),
        **_deliveries(request, Delivery.objects.filter(source=name), is_indexed=False),
    }
    return render(request, "panel/source.html", context)


def _environment(name: str) -> dict[str, Any]:
    [standing] = project_tests.standings([name])
    started, ended = standing.setup.started_at, standing.setup.ended_at
    return {"standing": standing, "seconds": round((ended - started).total_seconds()) if started and ended else 0}


def _summaries() -> list[Summary]:
    tables, version = store.current().document.get("sources", {}), versions.latest()
    policy = version.policy if version else Policy()
    # As a range: for an equality PostgreSQL would read all Triggers backwards to find those of a quiet Source.
    own = Trigger.objects.filter(source__gte=OuterRef("pk"), source__lte=OuterRef("pk"))
    latest = own.order_by("-source_id", "-id").values("received_at")[:1]
    rows = Source.objects.filter(name__in=tables).select_related("position").annotate(heard_at=Subquery(latest))
    failing = Work.objects.filter(kind__in=["connect", "poll", "sync"], failures__gte=FAILURES_IN_A_ROW)
    errors = list(failing.order_by("kind").values_list("key", "error"))
    return [
        Summary(
            each,
            tables[each.name],
            policy.of(each.name),
            policy.mode_of(each.name),
            each.heard_at,
            list(dict.fromkeys(error for key, error in errors if key == each.name)),
        )
        for each in rows.order_by("-enabled", "name")
    ]


def _deliveries(request: HttpRequest, rows: QuerySet[Delivery], *, is_indexed: bool) -> dict[str, Any]:
    """Only the failed ones have an index: every other would be one more write for each webhook."""
    chosen = given if (given := request.GET.get("outcome", "")) in Delivery.Outcome.values else ""
    if chosen:
        rows, is_indexed = rows.filter(outcome=chosen), False
    if chosen == Delivery.Outcome.FAILED:
        rows, is_indexed = rows.filter(payload__isnull=False), True
    page = page_of(request, rows.defer("payload"), scans=not is_indexed)
    return {
        "page": page,
        "deliveries": [(each, verdict_of(each)) for each in page.rows],
        "chosen": chosen,
        "outcomes": [
            ("", _("All"), None),
            *((name, label, None) for name, (label, _tone) in BADGES["delivery"].items()),
        ],
    }
