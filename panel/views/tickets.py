"""Tickets: the list, and each one's timeline, transcript and changes."""

from dataclasses import replace
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext_lazy as _

from executor.evidence.previews import schedule
from executor.models import Diff, Step
from executor.workspace.allowed_hosts import refused_hosts
from panel.display import amounts, diff
from panel.display.badges import BADGES
from panel.display.paging import page_of
from panel.display.senders import sender_name
from panel.display.transcript import Transcript
from panel.views import timeline
from panel.views.read_only import read_only
from superagent.config import store
from superagent.core.quality import attention_ledger
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.stage import NEEDS_A_PERSON, Stage

OUTCOMES = Ticket.Outcome.values
GROUPS = {"open": (_("Open"), Stage.values), "person": (_("Needs a person"), NEEDS_A_PERSON)}


def listed(rows: QuerySet[Ticket]) -> QuerySet[Ticket]:
    """Returns the Tickets with everything that `_ticket.html` shows."""
    return rows.select_related("thread").annotate(sender=sender_name("mandate__trigger__"))


@read_only
def tickets(request: HttpRequest) -> HttpResponse:
    filters = {
        **{name: Q(stage__in=stages) for name, (_label, stages) in GROUPS.items()},
        **{stage: Q(stage=stage) for stage in Stage.values},
        "ended": Q(stage=""),
        **{outcome: Q(outcome=outcome) for outcome in OUTCOMES},
    }
    chosen = given if (given := request.GET.get("stage", "")) in filters else ""
    # Only open Tickets are counted: the ended ones grow without bound.
    counts = dict(Ticket.objects.filter(filters["open"]).values_list("stage").annotate(Count("id")))
    is_ended = chosen == "ended" or chosen in OUTCOMES
    finer = OUTCOMES if is_ended else [stage for stage in Stage.values if stage in counts or stage == chosen]
    groups = [(name, label, sum(counts.get(each, 0) for each in stages)) for name, (label, stages) in GROUPS.items()]
    # The ids first: SQLite would make the joins for every open Ticket before it sorts them.
    ids = page_of(request, Ticket.objects.filter(filters.get(chosen, Q())).only("id"), scans=chosen in OUTCOMES)
    rows = listed(Ticket.objects.filter(id__in=[each.id for each in ids.rows])).order_by("-id")
    context = {
        "page": replace(ids, rows=list(rows)),
        "chosen": chosen,
        "groups": [("", _("All"), None), *groups, ("ended", _("Ended"), None)],
        "finer": [(name, BADGES["stage"][name][0], counts.get(name)) for name in finer],
    }
    return render(request, "panel/tickets.html", context)


@read_only
def ticket(request: HttpRequest, pk: int) -> HttpResponse:
    context = _page_context(pk, "timeline")
    context["page"] = timeline.of_ticket(request, context["ticket"])
    return render(request, "panel/ticket_timeline.html", context)


@read_only
def transcript(request: HttpRequest, pk: int) -> HttpResponse:
    context = _page_context(pk, "transcript")
    if not getattr(request, "htmx", False):  # a refresh leaves the transcript as it is, to grow by itself
        context |= _transcript(pk).page(request)
    return render(request, "panel/ticket_transcript.html", context)


@read_only
def later_steps(request: HttpRequest, pk: int, after: int) -> HttpResponse:
    if not (steps := _transcript(get_object_or_404(Ticket, pk=pk).id).after(after)):
        return HttpResponse(status=204)
    return render(request, "panel/_steps.html", steps)


@read_only
def changes(request: HttpRequest, pk: int) -> HttpResponse:
    context = _page_context(pk, "changes")
    if not getattr(request, "htmx", False):
        context |= _changes(pk, Diff.objects.filter(ticket=pk).first())
    return render(request, "panel/ticket_changes.html", context)


@read_only
def later_changes(request: HttpRequest, pk: int, shown: str) -> HttpResponse:
    if not (stored := Diff.objects.filter(ticket=get_object_or_404(Ticket, pk=pk)).exclude(sha=shown).first()):
        return HttpResponse(status=204)
    return render(request, "panel/_diff.html", _changes(pk, stored))


def _page_context(pk: int, tab: str) -> dict[str, Any]:
    rows = attention_ledger.with_message_counts(
        listed(Ticket.objects.select_related("report", "evidence", "mandate__trigger", "mandate__end"))
    )
    shown = get_object_or_404(rows.prefetch_related("pull_requests__thread", "refused_hosts"), pk=pk)
    stored = store.current()
    return {
        "ticket": shown,
        "tab": tab,
        "gauges": amounts.of_ticket(shown, stored.execution),
        "hosts": refused_hosts(shown, stored),
        "subscriptions": shown.subscriptions.select_related("thread").order_by("id"),
        "evidence": shown.evidence.record if shown.evidence else None,
        "has_pictures": shown.evidence and shown.evidence.record.screens and shown.screenshots.exists(),
        "has_preview": schedule.is_possible(shown),
        "can_retry": shown.stage in {Stage.BLOCKED, Stage.FAILED, Stage.IDLE, Stage.DELIVERY},
    }


def _changes(pk: int, stored: Diff | None) -> dict[str, Any]:
    return {"diff": stored, "files": diff.files_of(stored.patch) if stored else [], "ticket_id": pk}


def _transcript(pk: int) -> Transcript:
    return Transcript(Step.objects.filter(ticket=pk), "later-steps", pk)
