"""What the webhooks of every Source kind share: the view's frame, declining an event, and replaying deferred ones."""

import logging
from collections.abc import Callable

from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from superagent.config.request_body import WEBHOOK_LIMIT, TooLarge, body_limit
from superagent.core.threads.models import Delivery
from superagent.database_errors import is_outage
from superagent.work import database_outage

View = Callable[..., JsonResponse]


class Filtered(Exception):
    """The event was understood, and is of no interest for the Cause given."""


class Rejected(Exception):
    """The request is answered with this status and error, and nothing is stored."""

    def __init__(self, status: int, error: str) -> None:
        super().__init__(error)
        self.status = status


def webhook_view(take: View, *, log_if_unstored: str, answer_if_unstored: str, limit: int = WEBHOOK_LIMIT) -> View:
    """Returns a POST view that leaves authentication to `take`. It answers 503 if the database fails."""

    def view(request: HttpRequest, **route: str) -> JsonResponse:
        try:
            return take(request, **route)
        except Rejected as error:
            return JsonResponse({"error": str(error)}, status=error.status)
        except TooLarge as error:
            return JsonResponse({"error": str(error)}, status=413)
        except DatabaseError as error:
            if is_outage(error):
                database_outage.report(error)
            else:
                logging.getLogger(take.__module__).exception(log_if_unstored)
            return JsonResponse({"error": answer_if_unstored}, status=503)

    return body_limit(limit)(login_not_required(csrf_exempt(require_POST(view))))


def replay_deferred(source: str, replay: Callable[[Delivery], None]) -> None:
    """Takes in the Deliveries that waited for their Source to connect, oldest first."""
    deferred = Delivery.objects.filter(source=source, outcome=Delivery.Outcome.STORED, payload__isnull=False, group="")
    for delivery in deferred.order_by("id"):
        replay(delivery)
