"""For probes: no sign-in, and no detail."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from superagent.ops.health.system_problems import is_ready


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", content_type="text/plain")


@login_not_required
@never_cache
def readyz(request: HttpRequest) -> HttpResponse:
    text, status = ("ok\n", 200) if is_ready() else ("not ready\n", 503)
    response = HttpResponse(text, content_type="text/plain", status=status)
    # A probe may ask every second, and Django would log each 503 as an error.
    vars(response)["_has_been_logged"] = True
    return response
