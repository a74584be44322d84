"""What an operator can do. Each answers with what it acted on, as that is afterwards."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action, api_view
from rest_framework.exceptions import ParseError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from panel.accounts import actor_of
from panel.api.serializers import TRIGGERS, TriggerSerializer
from sources.operator import messages
from superagent.config.text import storable
from superagent.core import allowed_list_sync, operator_actions
from superagent.core.threads.models import Trigger
from superagent.core.tickets.models import Ticket
from superagent.ops.configuration import refused_hosts
from superagent.work import pause

DECLINED = OpenApiResponse(description="It does not apply now, and nothing was changed. `detail` says why.")


class Words(serializers.CharField):
    """NUL and lone surrogates are replaced, as in any message, where the plain field would refuse them."""

    def to_internal_value(self, data: Any) -> str:
        return storable(super().to_internal_value(data))


class ReplySerializer(serializers.Serializer[Any]):
    text = Words()


class RequestSerializer(ReplySerializer):
    source = serializers.CharField(help_text="The Source in whose repository the work is to be done.")  # type: ignore[assignment]

    def validate_source(self, name: str) -> str:
        if name not in (known := messages.workplaces()):
            choices = ", ".join(known) or "there is none yet"
            raise serializers.ValidationError(f"It must be a repository's Source that is switched on: {choices}.")
        return name


class HostSerializer(serializers.Serializer[Any]):
    host = serializers.CharField(help_text="One of the Ticket's `refused_hosts`.")


class PauseSerializer(serializers.Serializer[Any]):
    paused = serializers.BooleanField()


class Acting(GenericViewSet[Any]):
    def act(self, operation: Callable[[int], None]) -> Response:
        operation(self.get_object().pk)
        return Response(self.get_serializer(self.get_object()).data)


class TicketActions(Acting):
    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def stop(self, request: Request, pk: str) -> Response:
        """Withdraw the Mandate for good. Stopping twice is no error."""
        return self.act(lambda ticket: operator_actions.stop(ticket, by=actor_of(request.user).name))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Lift a block or a failure, and renew what was used up."""
        return self.act(operator_actions.retry)

    @extend_schema(request=HostSerializer)
    @action(detail=True, methods=["post"], url_path="allow-host")
    def allow_host(self, request: Request, pk: str) -> Response:
        """Add a host that this Ticket was refused to `allowed_hosts`, for every Ticket of its repository."""
        host = valid(HostSerializer, request)["host"]
        return self.act(lambda ticket: refused_hosts.allow(ticket, host, by=actor_of(request.user).name))

    @extend_schema(request=ReplySerializer, responses={201: TriggerSerializer, 409: DECLINED})
    @action(detail=True, methods=["post"])
    def reply(self, request: Request, pk: str) -> Response:
        """An explicit message that this Ticket owns. It resumes one that has ended, unless that was stopped."""
        ticket: Ticket = self.get_object()
        return created(messages.reply(ticket, valid(ReplySerializer, request)["text"], actor_of(request.user)))


class TriggerActions(Acting):
    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def evaluate(self, request: Request, pk: str) -> Response:
        """Put the message through today's gate and an Eval again. It gains no strength by that."""
        return self.act(operator_actions.evaluate)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def release(self, request: Request, pk: str) -> Response:
        """Let a withheld message reach the Tickets on its Thread."""
        return self.act(operator_actions.release)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def dismiss(self, request: Request, pk: str) -> Response:
        """Take a request that waits out of the queue. Nothing is said to its sender."""
        return self.act(lambda trigger: operator_actions.dismiss(trigger, by=actor_of(request.user).name))


class DeliveryActions(Acting):
    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def replay(self, request: Request, pk: str) -> Response:
        """Translate a failed delivery's payload again."""
        return self.act(operator_actions.replay)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def dismiss(self, request: Request, pk: str) -> Response:
        """Give a failed delivery up. It becomes `filtered`, and its payload goes."""
        return self.act(lambda delivery: operator_actions.dismiss_delivery(delivery, by=actor_of(request.user).name))


@extend_schema(request=RequestSerializer, responses={201: TriggerSerializer})
@api_view(["POST"])
def make_request(request: Request) -> Response:
    """An explicit request, which goes through Eval like any other."""
    given = valid(RequestSerializer, request)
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


def valid(shape: type[serializers.Serializer[Any]], request: Request) -> dict[str, str]:
    try:
        given = shape(data=request.data)
    except RecursionError:
        raise ParseError("The JSON is nested too deeply.") from None
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)


def created(trigger: Trigger) -> Response:
    return Response(TriggerSerializer(TRIGGERS.get(id=trigger.id)).data, status.HTTP_201_CREATED)
