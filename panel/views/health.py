"""/healthz and /readyz, for monitors. They need no sign-in and give no detail."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from superagent.ops.health.database_probe import why_unwritable
from superagent.work.readiness import is_ready


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", content_type="text/plain")


@login_not_required
@never_cache
def readyz(request: HttpRequest) -> HttpResponse:
    text, status = ("ok\n", 200) if not why_unwritable() and is_ready() else ("not ready\n", 503)
    return HttpResponse(text, content_type="text/plain", status=status)
