from typing import Any

from rest_framework.mixins import ListModelMixin
from rest_framework.viewsets import GenericViewSet, ReadOnlyModelViewSet

from panel.api import serializers
from panel.api.pagination import AsListed
from superagent.core.evals.models import Decision
from superagent.core.threads.models import Delivery, Trigger
from superagent.core.tickets.models import Ticket
from superagent.ops import attention


class Deliveries(ReadOnlyModelViewSet[Delivery]):
    """Webhooks that carried a valid signature, and what became of each."""

    queryset = Delivery.objects.defer("payload")
    serializer_class = serializers.DeliverySerializer


class Triggers(ReadOnlyModelViewSet[Trigger]):
    """Stored messages, with what the gate said of each."""

    queryset = Trigger.objects.select_related("thread", "candidate")
    serializer_class = serializers.TriggerSerializer


class Decisions(ReadOnlyModelViewSet[Decision]):
    """How each Eval ended."""

    queryset = Decision.objects.select_related("thread").prefetch_related("triggers")
    serializer_class = serializers.DecisionSerializer


class Tickets(ReadOnlyModelViewSet[Ticket]):
    """Authorized work, open and ended."""

    queryset = Ticket.objects.select_related("thread", "mandate__trigger", "mandate__end").prefetch_related(
        "pull_requests"
    )
    serializer_class = serializers.TicketSerializer


class Attention(ListModelMixin, GenericViewSet[Any]):
    """What needs a person."""

    serializer_class = serializers.NeedSerializer
    pagination_class = AsListed

    def get_queryset(self) -> Any:
        return attention.needs()
