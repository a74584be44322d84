"""Threads: what came in, what became of it, and what the agent said."""

from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from panel.display.paging import page_of
from panel.views import timeline
from panel.views.read_only import read_only
from panel.why_ignored import messages
from sources.operator.threads import NAME as OPERATOR
from superagent.core.threads.models import Source, Thread, Trigger
from superagent.core.tickets.models import Ticket

MOST_TICKETS = 20


@read_only
def threads(request: HttpRequest) -> HttpResponse:
    """List the Threads in the order of their latest messages, whose ids page the list."""
    names = list(Source.objects.order_by("name").values_list("name", flat=True))
    chosen = given if (given := request.GET.get("source", "")) in {*names, OPERATOR} else ""
    latest = Trigger.objects.filter(~Exists(Trigger.objects.filter(thread=OuterRef("thread"), id__gt=OuterRef("id"))))
    page = page_of(request, messages.explainable(latest.filter(source=chosen) if chosen else latest))
    diagnoses = messages.diagnoses(page.rows)
    rows = [(each, diagnoses[each.id]) for each in page.rows]
    options = [("", _("All"), None), *((name, name, None) for name in names)]
    context = {"page": page, "latest": rows, "chosen": chosen, "sources": options}
    return render(request, "panel/threads.html", context)


@read_only
def thread(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(Thread, pk=pk)
    own = Ticket.objects.filter(subscriptions__thread=shown, subscriptions__own=True).select_related("mandate__end")
    tickets = list(own.order_by("-id")[:MOST_TICKETS])
    # A reply is written in a Thread of the operators', so only there would it show on this page.
    listener = next((each for each in tickets if each.mandate.is_active and shown.source_id == OPERATOR), None)
    context = {"thread": shown, "tickets": tickets, "listener": listener, "page": timeline.of_thread(request, shown)}
    return render(request, "panel/thread.html", context)
