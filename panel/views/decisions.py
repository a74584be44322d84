"""The list of Decisions."""

from django.db.models import Prefetch, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from panel.display.badges import filter_options
from panel.display.paging import page_of
from panel.display.senders import sender_name
from panel.views.read_only import read_only
from superagent.core.evals.models import Decision
from superagent.core.threads.models import Trigger

FILTERS = {
    **{kind: Q(kind=kind) for kind in Decision.Kind.values},
    "would_accept": Q(would_accept=True),
    "ignore": Q(kind=Decision.Kind.IGNORE, would_accept=False),
}


@read_only
def decisions(request: HttpRequest) -> HttpResponse:
    chosen = given if (given := request.GET.get("kind", "")) in FILTERS else ""
    rows = Decision.objects.filter(FILTERS.get(chosen, Q())).defer("answer")
    rows = rows.select_related("thread", "ticket", "review")
    messages = Trigger.objects.annotate(sender=sender_name()).order_by("id")
    page = page_of(request, rows.prefetch_related(Prefetch("triggers", messages)), scans=bool(chosen))
    context = {"page": page, "chosen": chosen, "kinds": filter_options("decision")}
    return render(request, "panel/decisions.html", context)
