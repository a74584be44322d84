"""The API's resources, each with its actions: deliveries, Triggers, Decisions, Tickets, messages and attention."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet, ReadOnlyModelViewSet

from panel.accounts import actor_of
from panel.api import serializers
from panel.api.actions import DECLINED, HostSerializer, ReplySerializer, VerdictSerializer, created, valid_body
from panel.api.pagination import ByOffset
from panel.display.senders import sender_name
from sources.operator import messages
from superagent.core import operator_actions
from superagent.core.effects.models import Effect
from superagent.core.evals.models import Decision
from superagent.core.quality import attention_ledger, reviews, start_now
from superagent.core.quality.models import Review
from superagent.core.threads.models import Delivery
from superagent.core.tickets.models import Ticket
from superagent.ops.configuration import refused_hosts
from superagent.ops.health import needs_a_person


class ComputedList(ListModelMixin, GenericViewSet[Any]):
    pagination_class = ByOffset


@extend_schema(request=None)  # an action has no body unless it says so
class ResourceWithActions(ReadOnlyModelViewSet[Any]):
    def act(self, operation: Callable[[int], None]) -> Response:
        """Run the operation on the resource's id, and answer with the resource as it is afterwards."""
        operation(self.get_object().pk)
        return Response(self.get_serializer(self.get_object()).data)


class Deliveries(ResourceWithActions):
    """Webhooks that carried a valid signature, and what became of each."""

    queryset = Delivery.objects.defer("payload")
    serializer_class = serializers.DeliverySerializer

    @action(detail=True, methods=["post"])
    def replay(self, request: Request, pk: str) -> Response:
        """Translate a failed delivery's payload again."""
        return self.act(operator_actions.replay)

    @action(detail=True, methods=["post"])
    def dismiss(self, request: Request, pk: str) -> Response:
        """Give a failed delivery up. It becomes `filtered`, and its payload goes."""
        return self.act(lambda delivery: operator_actions.dismiss_delivery(delivery, by=actor_of(request.user).name))


class Triggers(ResourceWithActions):
    """Stored messages, with what the gate said of each."""

    queryset = serializers.TRIGGERS
    serializer_class = serializers.TriggerSerializer

    @action(detail=True, methods=["post"])
    def evaluate(self, request: Request, pk: str) -> Response:
        """Put the message through today's gate and an Eval again. It gains no strength by that."""
        return self.act(operator_actions.evaluate)

    @action(detail=True, methods=["post"])
    def release(self, request: Request, pk: str) -> Response:
        """Let a withheld message reach the Tickets on its Thread."""
        return self.act(operator_actions.release)

    @action(detail=True, methods=["post"])
    def dismiss(self, request: Request, pk: str) -> Response:
        """Take a request that waits out of the queue. Nothing is said to its sender."""
        return self.act(lambda trigger: operator_actions.dismiss(trigger, by=actor_of(request.user).name))


class Decisions(ResourceWithActions):
    """How each Eval ended."""

    queryset = Decision.objects.select_related("thread", "review").prefetch_related("triggers", "review_history")
    serializer_class = serializers.DecisionSerializer

    @extend_schema(request=VerdictSerializer)
    @action(detail=True, methods=["post"])
    def review(self, request: Request, pk: str) -> Response:
        """Say whether the Decision was right. A later verdict replaces an earlier one, which is kept."""
        decision, given = self.get_object(), valid_body(VerdictSerializer, request)
        reviews.review(decision, Review.Verdict(given["verdict"]), by=actor_of(request.user).name, rule=given["rule"])
        return Response(self.get_serializer(self.get_object()).data)

    @extend_schema(request=None, responses={201: serializers.TriggerSerializer, 409: DECLINED})
    @action(detail=True, methods=["post"])
    def start(self, request: Request, pk: str) -> Response:
        """Make an explicit request, in its Thread, for work that was assessed and left. A repeat makes no other."""
        return created(start_now.start(self.get_object(), by=actor_of(request.user).name)[0])


class Tickets(ResourceWithActions):
    """Authorized work, open and ended."""

    queryset = (
        attention_ledger.with_message_counts(Ticket.objects.all())
        .select_related("thread", "mandate__end", "report", "evidence")
        .annotate(sender=sender_name("mandate__trigger__"))
        .prefetch_related("pull_requests", "refused_hosts")
    )
    serializer_class = serializers.TicketSerializer

    @action(detail=True, methods=["post"])
    def stop(self, request: Request, pk: str) -> Response:
        """Withdraw the Mandate for good. Stopping twice is no error."""
        return self.act(lambda ticket: operator_actions.stop(ticket, by=actor_of(request.user).name))

    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Lift a block or a failure, and renew what was used up."""
        return self.act(operator_actions.retry)

    @extend_schema(request=HostSerializer)
    @action(detail=True, methods=["post"], url_path="allow-host")
    def allow_host(self, request: Request, pk: str) -> Response:
        """Add a host that this Ticket was refused to `allowed_hosts`, for every Ticket of its repository."""
        host = valid_body(HostSerializer, request)["host"]
        return self.act(lambda ticket: refused_hosts.allow(ticket, host, by=actor_of(request.user).name))

    @extend_schema(request=ReplySerializer, responses={201: serializers.TriggerSerializer, 409: DECLINED})
    @action(detail=True, methods=["post"])
    def reply(self, request: Request, pk: str) -> Response:
        """An explicit message that this Ticket owns. It resumes one that has ended, unless that was stopped."""
        ticket: Ticket = self.get_object()
        return created(messages.reply(ticket, valid_body(ReplySerializer, request)["text"], actor_of(request.user)))


class Messages(ReadOnlyModelViewSet[Effect]):
    """What the agent has said, or is about to. For an operator's request, this is where the answer is."""

    queryset = Effect.objects.filter(payload__do="say").select_related("thread")
    serializer_class = serializers.MessageSerializer


class Attention(ComputedList):
    """What needs a person."""

    serializer_class = serializers.NeedSerializer

    def get_queryset(self) -> Any:
        return needs_a_person.needs()
