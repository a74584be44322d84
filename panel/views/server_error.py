"""The answer to a request that failed, in its view or in any middleware."""

import sys

from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from superagent.database_errors import is_outage
from superagent.work import database_outage

RETRY = {"Retry-After": "10"}


def server_error(request: HttpRequest) -> HttpResponse:
    """Answers 503 for an outage of the database, and 500 for anything else."""
    error = sys.exception()
    if not (isinstance(error, DatabaseError) and is_outage(error)):
        return defaults.server_error(request)
    database_outage.report(error)
    if request.path_info.startswith(settings.PATHS_FOR_PROGRAMS):
        detail = "The database is locked, full, read-only or down. Try again later."
        return JsonResponse({"detail": detail}, status=503, headers=RETRY)
    # Without the request, the page reads nothing from the database.
    return HttpResponse(render_to_string("503.html"), status=503, headers=RETRY)
