from typing import Any

from rest_framework.mixins import ListModelMixin
from rest_framework.viewsets import GenericViewSet, ReadOnlyModelViewSet

from panel.api import actions, quality, serializers
from panel.api.pagination import AsListed
from panel.display.senders import sender_name
from superagent.core.effects.models import Effect
from superagent.core.evals.models import Decision
from superagent.core.quality import attention_ledger
from superagent.core.threads.models import Delivery, Trigger
from superagent.core.tickets.models import Ticket
from superagent.ops.health import needs_a_person


class Deliveries(actions.DeliveryActions, ReadOnlyModelViewSet[Delivery]):
    """Webhooks that carried a valid signature, and what became of each."""

    queryset = Delivery.objects.defer("payload")
    serializer_class = serializers.DeliverySerializer


class Triggers(actions.TriggerActions, ReadOnlyModelViewSet[Trigger]):
    """Stored messages, with what the gate said of each."""

    queryset = serializers.TRIGGERS
    serializer_class = serializers.TriggerSerializer


class Decisions(quality.DecisionActions, ReadOnlyModelViewSet[Decision]):
    """How each Eval ended."""

    queryset = Decision.objects.select_related("thread", "review").prefetch_related("triggers")
    serializer_class = serializers.DecisionSerializer


class Tickets(actions.TicketActions, ReadOnlyModelViewSet[Ticket]):
    """Authorized work, open and ended."""

    queryset = (
        attention_ledger.counted(Ticket.objects.all())
        .select_related("thread", "mandate__end", "report")
        .annotate(sender=sender_name("mandate__trigger__"))
        .prefetch_related("pull_requests", "refused_hosts")
    )
    serializer_class = serializers.TicketSerializer


class Messages(ReadOnlyModelViewSet[Effect]):
    """What the agent has said, or is about to. For an operator's request, this is where the answer is."""

    queryset = Effect.objects.filter(payload__do="say").select_related("thread")
    serializer_class = serializers.MessageSerializer


class Attention(ListModelMixin, GenericViewSet[Any]):
    """What needs a person."""

    serializer_class = serializers.NeedSerializer
    pagination_class = AsListed

    def get_queryset(self) -> Any:
        return needs_a_person.needs()
