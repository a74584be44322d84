"""The API's actions that are on no resource, and what all actions share: their bodies and their responses."""

from typing import Any

from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import api_view
from rest_framework.exceptions import ParseError
from rest_framework.request import Request
from rest_framework.response import Response

from panel.accounts import actor_of
from panel.api.serializers import TRIGGERS, TriggerSerializer
from sources.operator import messages
from superagent.config.text import storable
from superagent.core import allowed_list_sync
from superagent.core.quality.models import Review
from superagent.core.threads.models import Trigger
from superagent.work import pause

DECLINED = OpenApiResponse(description="It does not apply now, and nothing was changed. `detail` says why.")


class StorableText(serializers.CharField):
    """A text field that replaces NUL and lone surrogates, as in any message, where DRF's field would refuse them."""

    def to_internal_value(self, data: Any) -> str:
        return storable(super().to_internal_value(data))


class ReplySerializer(serializers.Serializer[Any]):
    text = StorableText()


class RequestSerializer(ReplySerializer):
    source = serializers.CharField(help_text="The Source in whose repository the work is to be done.")  # type: ignore[assignment]

    def validate_source(self, name: str) -> str:
        if name not in (known := messages.workplaces()):
            choices = ", ".join(known) or "there is none yet"
            raise serializers.ValidationError(f"It must be a repository's Source that is switched on: {choices}.")
        return name


class HostSerializer(serializers.Serializer[Any]):
    host = serializers.CharField(help_text="One of the Ticket's `refused_hosts`.")


class VerdictSerializer(serializers.Serializer[Any]):
    verdict = serializers.ChoiceField(Review.Verdict.choices)
    rule = serializers.SlugField(default="", help_text="For a wrong ignore: the rule that should have matched.")


class PauseSerializer(serializers.Serializer[Any]):
    paused = serializers.BooleanField()


@extend_schema(request=RequestSerializer, responses={201: TriggerSerializer})
@api_view(["POST"])
def make_request(request: Request) -> Response:
    """An explicit request, which goes through Eval like any other."""
    given = valid_body(RequestSerializer, request)
    return created(messages.request(given["source"], given["text"], actor_of(request.user)))


@extend_schema(request=None, responses=PauseSerializer)
@api_view(["POST"])
def pause_work(request: Request) -> Response:
    """Hold Evals, launches, Inputs and Effects. Sources keep recording."""
    pause.pause(by=actor_of(request.user).name)
    return Response({"paused": True})


@extend_schema(request=None, responses=PauseSerializer)
@api_view(["POST"])
def resume_work(request: Request) -> Response:
    """End a pause."""
    pause.resume()
    return Response({"paused": False})


@extend_schema(request=None, responses={202: None, 409: DECLINED})
@api_view(["POST"])
def sync_source(request: Request, name: str) -> Response:
    """Have the Source's allowed list synced now."""
    allowed_list_sync.request(name)
    return Response(status=status.HTTP_202_ACCEPTED)


def valid_body(shape: type[serializers.Serializer[Any]], request: Request) -> dict[str, str]:
    try:
        given = shape(data=request.data)
    except RecursionError:
        raise ParseError("The JSON is nested too deeply.") from None
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)


def created(trigger: Trigger) -> Response:
    return Response(TriggerSerializer(TRIGGERS.get(id=trigger.id)).data, status.HTTP_201_CREATED)
