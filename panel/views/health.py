"""/healthz and /readyz, for monitors. They need no sign-in and give no detail."""

import logging

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from superagent.work.readiness import is_ready


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", content_type="text/plain")


@login_not_required
@never_cache
def readyz(request: HttpRequest) -> HttpResponse:
    text, status = ("ok\n", 200) if is_ready() else ("not ready\n", 503)
    return HttpResponse(text, content_type="text/plain", status=status)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """A monitor may ask /readyz every second, and Django would log each 503 as an error."""
    return getattr(record, "status_code", 0) != 503 or not vars(record)["request"].path_info.startswith("/readyz")


logging.getLogger("django.request").addFilter(_is_worth_logging)
