"""The figures that come of reviews, and the attention ledger."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers

from panel.api.filters import BySource
from panel.api.views import ComputedList
from policy.intervals import Proportion
from superagent.core.quality import attention_ledger
from superagent.core.quality.figures import TrackRecord


@extend_schema_field({"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2})
class Interval(serializers.Field[Proportion, Any, list[float], Any]):
    def to_representation(self, value: Proportion) -> list[float]:
        return [value.low, value.high]


class EstimateSerializer(serializers.Serializer[Any]):
    reviewed = serializers.IntegerField(source="estimate.reviewed")
    precision = serializers.FloatField(source="estimate.precision.value", allow_null=True)
    precision_interval = Interval(source="estimate.precision")
    missed = serializers.FloatField(source="estimate.missed.value", allow_null=True)
    missed_interval = Interval(source="estimate.missed")
    accepts = serializers.IntegerField(source="estimate.accepts")
    accepts_reviewed = serializers.IntegerField(source="estimate.accepts_reviewed")
    ignores = serializers.IntegerField(source="estimate.ignores")
    ignores_reviewed = serializers.IntegerField(source="estimate.ignores_reviewed")


class OfVersionSerializer(EstimateSerializer):
    policy_version = serializers.IntegerField()


class FiguresSerializer(EstimateSerializer):
    source = serializers.CharField(allow_null=True, help_text="Null for all Sources together.")  # type: ignore[assignment]
    mode = serializers.CharField(help_text="`observe`, `auto` or `backtest`.")
    rule = serializers.CharField(allow_null=True, help_text="Null for all rules together.")
    versions = OfVersionSerializer(many=True)


@extend_schema(parameters=[BySource])
class Quality(ComputedList):
    """Precision and missed work in the last 90 days, with 95% intervals."""

    serializer_class = FiguresSerializer
    filters = BySource

    def get_queryset(self) -> Any:
        return TrackRecord().figures(BySource.chosen_in(self.request))


class PriceSerializer(serializers.Serializer[Any]):
    agent_messages = serializers.FloatField()
    questions = serializers.FloatField()
    people_messages = serializers.FloatField()
    waited_seconds = serializers.FloatField()
    usd = serializers.FloatField()


class LineSerializer(serializers.Serializer[Any]):
    week = serializers.DateField(allow_null=True, help_text="Its Monday.")
    source = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    rule = serializers.CharField(allow_null=True, allow_blank=True, help_text="Empty for explicit requests.")
    tickets = serializers.IntegerField(source="tally.tickets")
    merged = serializers.IntegerField(source="tally.merged")
    closed = serializers.IntegerField(source="tally.closed")
    merge_rate = serializers.FloatField(source="tally.merge_rate", allow_null=True)
    merge_rate_with_proof = serializers.FloatField(source="tally.with_proof.merge_rate", allow_null=True)
    merge_rate_without_proof = serializers.FloatField(source="tally.without_proof.merge_rate", allow_null=True)
    total = PriceSerializer(source="tally.total")
    per_ticket = PriceSerializer(source="tally.per_ticket", allow_null=True)
    per_merged = PriceSerializer(source="tally.per_merged", allow_null=True)


@extend_schema(parameters=[BySource])
class Ledger(ComputedList):
    """What the Tickets that ended in the last 12 weeks cost: the whole, then by week, by Source and by rule."""

    serializer_class = LineSerializer
    filters = BySource

    def get_queryset(self) -> Any:
        return attention_ledger.lines(source=BySource.chosen_in(self.request))
