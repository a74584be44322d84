"""The view of `POST /webhooks/github/<account>/`."""

import hashlib
import hmac
import json
from typing import Any
from urllib.parse import parse_qs

from django.http import HttpRequest, JsonResponse

from sources.github.settings import AccountSettings, account_named
from sources.github.webhook import deliveries
from sources.webhooks import Rejected, webhook_view
from superagent.config.request_body import WEBHOOK_LIMIT, read_body
from superagent.config.text import shorten, storable
from superagent.core.threads.models import Delivery


def _take(request: HttpRequest, account: str) -> JsonResponse:
    """Answers 2xx only for what is committed: GitHub never sends a delivery again by itself."""
    if not (settings := account_named(account)):
        raise Rejected(404, "There is no such GitHub account in the configuration.")
    body = read_body(request, WEBHOOK_LIMIT)
    if not is_signed(body, request.META.get("HTTP_X_HUB_SIGNATURE_256", ""), settings):
        raise Rejected(401, "X-Hub-Signature-256 is missing, or does not match the account's webhook_secret.")
    if (payload := _payload(body)) is None:
        raise Rejected(400, "The body must be a JSON object, or a form with one in its `payload` field.")
    guid, event = _header(request, "HTTP_X_GITHUB_DELIVERY"), _header(request, "HTTP_X_GITHUB_EVENT")
    delivery = deliveries.take(Delivery(kind="github", receiver=account, guid=guid, event=event), payload, settings)
    return JsonResponse({"outcome": delivery.outcome, "reason": delivery.reason})


webhook = webhook_view(
    _take,
    log_if_unstored="A delivery could not be stored",
    answer_if_unstored="The delivery could not be stored. Send it again.",
)


def is_signed(body: bytes, signature: str, account: AccountSettings) -> bool:
    secret = account.webhook_secret.get_secret_value()
    return bool(secret) and hmac.compare_digest(signature_of(body, secret).encode(), signature.encode(errors="replace"))


def signature_of(body: bytes, secret: str) -> str:
    return "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()


def _payload(body: bytes) -> dict[str, Any] | None:
    """Parses JSON or a form. The body decides which, not its Content-Type, which the signature does not cover."""
    try:
        if body.lstrip().startswith(b"{"):
            payload = json.loads(body)
        else:
            payload = json.loads(parse_qs(body.decode(), max_num_fields=100).get("payload", [""])[0])
    except (ValueError, RecursionError):
        return None
    return payload if isinstance(payload, dict) else None


def _header(request: HttpRequest, name: str) -> str:
    return shorten(storable(request.META.get(name, "")), 100)
