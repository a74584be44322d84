"""`POST /webhooks/feishu/<source>/`"""

import logging

from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from sources.feishu.settings import all_settings
from sources.feishu.webhook import deliveries, verification
from superagent.config.request_body import WEBHOOK_LIMIT, TooLarge, body_limit, read_body

log = logging.getLogger(__name__)


@body_limit(WEBHOOK_LIMIT)
@login_not_required
@csrf_exempt
@require_POST
def webhook(request: HttpRequest, source: str) -> JsonResponse:
    """Answers 200 only for what is committed. Feishu sends an event again after any other status."""
    try:
        return _take(request, source)
    except verification.Forged as error:
        return _refuse(401, str(error))
    except verification.NoJsonObject:
        return _refuse(400, "The body must be a JSON object.")
    except TooLarge as error:
        return _refuse(413, str(error))
    except DatabaseError:
        log.exception("An event could not be stored")
        return _refuse(503, "The event could not be stored. Send it again.")


def _take(request: HttpRequest, source: str) -> JsonResponse:
    if not (settings := all_settings().get(source)):
        return _refuse(404, "There is no such Feishu Source in the configuration.")
    payload = verification.opened(read_body(request, WEBHOOK_LIMIT), request.headers, settings)
    if verification.is_url_check(payload):
        return JsonResponse({"challenge": payload.get("challenge", "")})
    delivery = deliveries.receive(source, payload)
    return JsonResponse({"outcome": delivery.outcome, "reason": delivery.reason})


def _refuse(status: int, error: str) -> JsonResponse:
    return JsonResponse({"error": error}, status=status)
