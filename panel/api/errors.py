"""The API's exception handler, which answers a declined operation with 409."""

from typing import Any

from rest_framework import status, views
from rest_framework.response import Response

from superagent.core.declined import Declined


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Declined):
        return Response({"detail": error.for_programs}, status.HTTP_409_CONFLICT)
    return views.exception_handler(error, context)
