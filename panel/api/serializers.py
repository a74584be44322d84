"""The API's resources. Their fields are a promise: add to them, and never rename one."""

from functools import cached_property
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from executor.workspace.allowed_hosts import refused_hosts
from panel.api.evidence import EvidenceSerializer
from panel.display.senders import sender_name
from superagent.config import store
from superagent.core.effects.models import Effect
from superagent.core.evals.models import Decision
from superagent.core.quality.models import ReviewEntry
from superagent.core.threads.models import Delivery, Trigger
from superagent.core.tickets.models import Mandate, Ticket
from superagent.core.tickets.spend_caps import MICRO
from superagent.ops.health.needs_a_person import Need
from superagent.ops.health.ticket_waits import Wait, WaitKind, Waits

# Triggers, with everything that TriggerSerializer shows.
TRIGGERS = Trigger.objects.select_related("thread", "candidate").annotate(sender=sender_name())


class TextOrNull(serializers.CharField):
    """A text field that gives null where the database keeps an empty string."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(allow_null=True, read_only=True, **kwargs)

    def to_representation(self, value: str) -> Any:
        return str(value) or None


class DeliverySerializer(serializers.ModelSerializer[Delivery]):
    reason = serializers.CharField(required=False)

    class Meta:
        model = Delivery
        fields = ["id", "guid", "event", "outcome", "reason", "source", "received_at"]


class TriggerSerializer(serializers.ModelSerializer[Trigger]):
    thread = serializers.CharField(source="thread.name")
    actor = serializers.CharField(source="sender")
    admission = TextOrNull(source="candidate.admission")
    state = serializers.CharField(source="candidate.state")

    class Meta:
        model = Trigger
        fields = ["id", "source", "thread", "actor", "addressing", "text", "url", "admission", "state", "happened_at"]


class ReviewEntrySerializer(serializers.ModelSerializer[ReviewEntry]):
    rule = TextOrNull()

    class Meta:
        model = ReviewEntry
        fields = ["verdict", "rule", "by", "at", "taken_back_at"]


class DecisionSerializer(serializers.ModelSerializer[Decision]):
    thread = serializers.CharField(source="thread.name")
    reasons = serializers.ListField(child=serializers.CharField())
    rules = serializers.ListField(child=serializers.CharField())
    explanation = serializers.CharField(required=False, help_text="The model's reason, or the error.")
    review = TextOrNull(source="review.verdict")
    review_history = ReviewEntrySerializer(many=True, help_text="Each verdict on it, oldest first.")

    class Meta:
        model = Decision
        fields = [
            *("id", "thread", "kind", "would_accept", "reasons", "rules", "explanation"),
            *("ticket", "triggers", "policy_version", "review", "review_history", "created_at"),
        ]


class MandateSerializer(serializers.ModelSerializer[Mandate]):
    sender = serializers.CharField(source="ticket.sender")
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


class AttentionSerializer(serializers.Serializer[Ticket]):
    agent_messages = serializers.IntegerField()
    questions = serializers.IntegerField()
    people_messages = serializers.IntegerField()
    waited_seconds = serializers.IntegerField(source="seconds_waited")


class WaitSerializer(serializers.Serializer[Wait]):
    kind = serializers.CharField(help_text=f"One of: {', '.join(WaitKind)}.")
    text = serializers.SerializerMethodField()

    def get_text(self, wait: Wait) -> str:
        return " ".join(filter(None, [wait.what, wait.error, wait.remedy]))


class TicketSerializer(serializers.ModelSerializer[Ticket]):
    thread = serializers.CharField(source="thread.name")
    state = serializers.SerializerMethodField()
    stage = TextOrNull()
    outcome = TextOrNull()
    question = TextOrNull()
    summary = TextOrNull(source="report.summary")
    detail = TextOrNull(source="report.detail")
    refused_hosts = serializers.SerializerMethodField()
    waits_for = serializers.SerializerMethodField()
    pull_request = TextOrNull(source="pull_request.url")
    evidence = EvidenceSerializer(allow_null=True)
    mandate = MandateSerializer()
    spend = SpendSerializer(source="*")
    attention = AttentionSerializer(source="*")

    class Meta:
        model = Ticket
        fields = [
            *("id", "name", "title", "thread", "state", "stage", "outcome", "question"),
            *("summary", "detail", "refused_hosts", "pull_request", "evidence", "mandate", "spend", "attention"),
            *("waits_for", "created_at"),
        ]

    def get_state(self, ticket: Ticket) -> str:
        return "open" if ticket.is_open else "ended"

    def get_refused_hosts(self, ticket: Ticket) -> list[str]:
        return refused_hosts(ticket, self._stored)

    @extend_schema_field(WaitSerializer(allow_null=True))
    def get_waits_for(self, ticket: Ticket) -> dict[str, str] | None:
        return WaitSerializer(wait).data if (wait := self._waits.of(ticket)) else None

    @cached_property
    def _waits(self) -> Waits:
        return Waits()

    @cached_property
    def _stored(self) -> store.Stored:
        """The settings, read once for a whole list, since one serializer does all its rows."""
        return store.current()


class MessageSerializer(serializers.ModelSerializer[Effect]):
    thread = serializers.CharField(source="thread.name")
    ticket = serializers.IntegerField(source="ticket_id", allow_null=True)
    text = serializers.CharField(source="payload.text")
    url = TextOrNull()

    class Meta:
        model = Effect
        fields = ["id", "thread", "ticket", "trigger", "purpose", "text", "state", "url", "created_at"]


class NeedSerializer(serializers.Serializer[Need]):
    kind = serializers.CharField()
    ticket = serializers.IntegerField(allow_null=True)
    trigger = serializers.IntegerField(allow_null=True)
    summary = serializers.CharField()
    red_checks = serializers.ListField(child=serializers.CharField())
    since = serializers.DateTimeField()
    title = serializers.CharField()
    thread = serializers.CharField(source="thread.name")
    url = serializers.CharField()
