from django.db.models import Prefetch, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from panel.display.badges import BADGES
from panel.display.paging import page_of
from panel.display.senders import sender_name
from panel.views.read_only import reads
from superagent.core.evals.models import Decision
from superagent.core.threads.models import Trigger

FILTERS = {
    **{kind: Q(kind=kind) for kind in Decision.Kind.values},
    "would_accept": Q(would_accept=True),
    "ignore": Q(kind=Decision.Kind.IGNORE, would_accept=False),
}


@reads
def decisions(request: HttpRequest) -> HttpResponse:
    chosen = given if (given := request.GET.get("kind", "")) in FILTERS else ""
    rows = (
        Decision.objects.filter(FILTERS.get(chosen, Q())).select_related("thread", "ticket", "review").defer("answer")
    )
    messages = Trigger.objects.annotate(sender=sender_name()).order_by("id")
    context = {
        "page": page_of(request, rows.prefetch_related(Prefetch("triggers", messages)), scans=bool(chosen)),
        "chosen": chosen,
        "kinds": [("", _("All"), None), *((name, label, None) for name, (label, _tone) in BADGES["decision"].items())],
    }
    return render(request, "panel/decisions.html", context)
