"""The view of `POST /webhooks/feishu/<source>/`."""

from django.http import HttpRequest, JsonResponse

from sources.feishu.settings import all_settings
from sources.feishu.webhook import deliveries, verification
from sources.webhooks import Rejected, webhook_view
from superagent.config.request_body import MEGABYTE, read_body

# A body must be parsed before it shows who sent it, and JSON can take many times its size in memory.
EVENT_LIMIT = MEGABYTE


def _take(request: HttpRequest, source: str) -> JsonResponse:
    """Answers 200 only for what is committed. Feishu sends an event again after any other status."""
    if not (settings := all_settings().get(source)):
        raise Rejected(404, "There is no such Feishu Source in the configuration.")
    payload = verification.verified_payload(read_body(request, EVENT_LIMIT), request.headers, settings)
    if verification.is_url_verification(payload):
        return JsonResponse({"challenge": payload.get("challenge", "")})
    delivery = deliveries.receive(source, payload)
    return JsonResponse({"outcome": delivery.outcome, "reason": delivery.reason})


webhook = webhook_view(
    _take,
    log_if_unstored="An event could not be stored",
    answer_if_unstored="The event could not be stored. Send it again.",
    limit=EVENT_LIMIT,
)
