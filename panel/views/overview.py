from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from superagent.core.tickets.models import Ticket
from superagent.core.tickets.stage import Stage
from superagent.ops import attention, health


@require_safe
@never_cache
def overview(request: HttpRequest) -> HttpResponse:
    under_way = Ticket.objects.filter(stage__in=[Stage.WORKING, Stage.QUEUED, Stage.IDLE])
    context = {
        "needs": attention.needs(),
        "problems": health.problems(),
        "under_way": under_way.select_related("thread").order_by("-id"),
    }
    return render(request, "panel/_now.html" if getattr(request, "htmx", False) else "panel/overview.html", context)
