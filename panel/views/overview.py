"""The overview page: what needs a person, what is wrong, what is under way and what was spent."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from panel.display import amounts
from panel.views.read_only import read_only
from superagent.config import store
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.stage import Stage
from superagent.ops.health import needs_a_person, system_problems
from superagent.work.models import Work

MOST_NEEDS = 40
MOST_UNDER_WAY = 6


@read_only
def overview(request: HttpRequest) -> HttpResponse:
    most = None if "all" in request.GET else MOST_NEEDS
    needs, total = needs_a_person.newest(most)
    caps = store.current().execution
    gauges, chart = amounts.of_days(caps)
    holders = list(Work.objects.filter(slot__isnull=False).order_by("slot").values_list("kind", "key"))
    busy = len(holders)
    under_way = Ticket.objects.filter(stage__in=[Stage.WORKING, Stage.QUEUED]).order_by("stage", "id")
    problems = system_problems.problems()
    context = {
        "needs": needs,
        "total": total,
        "paused": any(each.action == "resume" for each in problems),
        "problems": [each for each in problems if each.action != "resume"],  # every page's banner tells of a pause
        "busy": busy,
        "slots": caps.max_workers,
        "each_slot": [number < busy for number in range(max(busy, caps.max_workers))],
        "under_way": under_way[:MOST_UNDER_WAY],
        "setting_up": [key for kind, key in holders if kind == "setup"],
        "verifying": Ticket.objects.filter(id__in=[key for kind, key in holders if kind == "verify"]),
        "gauges": gauges,
        "chart": chart,
    }
    return render(request, "panel/overview.html", context)
