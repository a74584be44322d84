"""The API's resources. Their fields are a promise: add to them, and never rename one."""

from typing import Any

from rest_framework import serializers

from superagent.core.evals.models import Decision
from superagent.core.threads.models import Delivery, Trigger
from superagent.core.tickets.models import Mandate, Ticket
from superagent.core.tickets.spend import MICRO
from superagent.ops.attention import Need


class TextOrNull(serializers.CharField):
    """Where the database keeps an empty string."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(allow_null=True, read_only=True, **kwargs)

    def to_representation(self, value: str) -> Any:
        return str(value) or None


class DeliverySerializer(serializers.ModelSerializer[Delivery]):
    class Meta:
        model = Delivery
        fields = ["id", "guid", "event", "outcome", "reason", "source", "received_at"]


class TriggerSerializer(serializers.ModelSerializer[Trigger]):
    thread = serializers.CharField(source="thread.name")
    actor = serializers.CharField(source="actor_name")
    admission = TextOrNull(source="candidate.admission")

    class Meta:
        model = Trigger
        fields = ["id", "source", "thread", "actor", "addressing", "text", "url", "admission", "happened_at"]


class DecisionSerializer(serializers.ModelSerializer[Decision]):
    thread = serializers.CharField(source="thread.name")
    reasons = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Decision
        fields = [
            *("id", "thread", "kind", "would_accept", "reasons", "explanation"),
            *("ticket", "triggers", "policy_version", "created_at"),
        ]


class MandateSerializer(serializers.ModelSerializer[Mandate]):
    sender = serializers.CharField(source="trigger.actor_name")
    rules = serializers.ListField(child=serializers.CharField())
    status = serializers.CharField()

    class Meta:
        model = Mandate
        fields = ["strength", "sender", "scope", "rules", "policy_version", "status", "repository"]


class SpendSerializer(serializers.ModelSerializer[Ticket]):
    usd = serializers.SerializerMethodField()

    class Meta:
        model = Ticket
        fields = ["usd", "tokens", "steps"]

    def get_usd(self, ticket: Ticket) -> float:
        return ticket.micro_usd / MICRO


class TicketSerializer(serializers.ModelSerializer[Ticket]):
    thread = serializers.CharField(source="thread.name")
    state = serializers.SerializerMethodField()
    stage = TextOrNull()
    outcome = TextOrNull()
    question = TextOrNull()
    pull_request = TextOrNull(source="pull_request.url")
    mandate = MandateSerializer()
    spend = SpendSerializer(source="*")

    class Meta:
        model = Ticket
        fields = [
            *("id", "name", "title", "thread", "state", "stage", "outcome", "question"),
            *("pull_request", "mandate", "spend", "created_at"),
        ]

    def get_state(self, ticket: Ticket) -> str:
        return "open" if ticket.is_open else "ended"


class NeedSerializer(serializers.Serializer[Need]):
    kind = serializers.CharField()
    ticket = serializers.IntegerField(allow_null=True)
    summary = serializers.CharField()
    since = serializers.DateTimeField()
    title = serializers.CharField()
    thread = serializers.CharField(source="thread.name")
    url = serializers.CharField()
