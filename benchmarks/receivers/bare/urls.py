"""The bare receiver's one view."""

import hmac

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import path

from benchmarks.receivers.bare.models import Received


def webhook(request: HttpRequest) -> HttpResponse:
    expected = "sha256=" + hmac.new(settings.WEBHOOK_SECRET.encode(), request.body, "sha256").hexdigest()
    if not hmac.compare_digest(expected, request.headers.get("X-Hub-Signature-256", "")):
        return HttpResponse(status=401)
    Received.objects.create(guid=request.headers["X-GitHub-Delivery"], event=request.headers["X-GitHub-Event"])
    return HttpResponse(b"ok")


urlpatterns = [path("webhooks/github/main/", webhook)]
