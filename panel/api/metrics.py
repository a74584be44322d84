"""The view behind /metrics, which needs an API token."""

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_LATEST
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request
from rest_framework.views import APIView

from superagent.ops.health.metrics import exposition


class _WhateverIsAccepted(DefaultContentNegotiation):
    def select_renderer(self, *arguments: object, **keywords: object) -> tuple[BaseRenderer, str]:
        return JSONRenderer(), JSONRenderer.media_type  # only a refusal goes through the renderer


@extend_schema(exclude=True)
class Metrics(APIView):
    content_negotiation_class = _WhateverIsAccepted

    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(exposition(), content_type=CONTENT_TYPE_LATEST)
