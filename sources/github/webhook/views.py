"""`POST /webhooks/github/<account>/`"""

import hashlib
import hmac
import json
import logging
from typing import Any
from urllib.parse import parse_qs

from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from sources.github.settings import AccountSettings, account_named
from sources.github.webhook import deliveries
from superagent.config.request_body import WEBHOOK_LIMIT, TooLarge, body_limit, read_body
from superagent.config.text import shorten, storable
from superagent.core.threads.models import Delivery

log = logging.getLogger(__name__)


@body_limit(WEBHOOK_LIMIT)
@login_not_required
@csrf_exempt
@require_POST
def webhook(request: HttpRequest, account: str) -> JsonResponse:
    """Answers 2xx only for what is committed: GitHub never sends a delivery again by itself."""
    try:
        return _take(request, account)
    except TooLarge as error:
        return _refuse(413, str(error))
    except DatabaseError:
        log.exception("A delivery could not be stored")
        return _refuse(503, "The delivery could not be stored. Send it again.")


def _take(request: HttpRequest, account_name: str) -> JsonResponse:
    if not (account := account_named(account_name)):
        return _refuse(404, "There is no such GitHub account in the configuration.")
    body = read_body(request, WEBHOOK_LIMIT)
    if not is_signed(body, request.META.get("HTTP_X_HUB_SIGNATURE_256", ""), account):
        return _refuse(401, "X-Hub-Signature-256 is missing, or does not match the account's webhook_secret.")
    if (payload := _payload(body)) is None:
        return _refuse(400, "The body must be a JSON object, or a form with one in its `payload` field.")
    guid, event = _header(request, "HTTP_X_GITHUB_DELIVERY"), _header(request, "HTTP_X_GITHUB_EVENT")
    delivery = Delivery(kind="github", receiver=account_name, guid=guid, event=event)
    deliveries.take(delivery, payload, account)
    return JsonResponse({"outcome": delivery.outcome, "reason": delivery.reason})


def is_signed(body: bytes, signature: str, account: AccountSettings) -> bool:
    secret = account.webhook_secret.get_secret_value()
    expected = "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    return bool(secret) and hmac.compare_digest(expected.encode(), signature.encode(errors="replace"))


def _payload(body: bytes) -> dict[str, Any] | None:
    """The body decides, not its Content-Type, which the signature does not cover."""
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


def _refuse(status: int, error: str) -> JsonResponse:
    return JsonResponse({"error": error}, status=status)
