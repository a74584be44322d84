"""Reviews, the figures that come of them, and the attention ledger."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from panel.accounts import actor_of
from panel.api.actions import DECLINED, Acting, created, valid
from panel.api.pagination import AsListed
from panel.api.serializers import TriggerSerializer
from policy.intervals import Proportion
from superagent.core.quality import attention_ledger, figures, reviews
from superagent.core.quality.models import Review
from superagent.ops import quality_actions


class VerdictSerializer(serializers.Serializer[Any]):
    verdict = serializers.ChoiceField(Review.Verdict.choices)
    rule = serializers.SlugField(default="", help_text="For a wrong ignore: the rule that should have matched.")


class DecisionActions(Acting):
    @extend_schema(request=VerdictSerializer)
    @action(detail=True, methods=["post"])
    def review(self, request: Request, pk: str) -> Response:
        """Say whether the Decision was right. A later verdict replaces an earlier one."""
        decision, given = self.get_object(), valid(VerdictSerializer, request)
        reviews.review(decision, Review.Verdict(given["verdict"]), by=actor_of(request.user).name, rule=given["rule"])
        return Response(self.get_serializer(self.get_object()).data)

    @extend_schema(request=None, responses={201: TriggerSerializer, 409: DECLINED})
    @action(detail=True, methods=["post"])
    def start(self, request: Request, pk: str) -> Response:
        """Make an explicit request for work that was assessed and not started. A repeat makes no second one."""
        return created(quality_actions.start_now(self.get_object(), actor_of(request.user)))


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
    mode = serializers.CharField(help_text="`observe`, `auto` or `backtest`.")
    rule = serializers.CharField(allow_null=True, help_text="Null for all rules together.")
    versions = OfVersionSerializer(many=True)


class Quality(ListModelMixin, GenericViewSet[Any]):
    """Precision and missed work in the last 90 days, with 95% intervals."""

    serializer_class = FiguresSerializer
    pagination_class = AsListed

    def get_queryset(self) -> Any:
        return figures.figures()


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
    total = PriceSerializer(source="tally.total")
    per_ticket = PriceSerializer(source="tally.per_ticket", allow_null=True)
    per_merged = PriceSerializer(source="tally.per_merged", allow_null=True)


class Ledger(ListModelMixin, GenericViewSet[Any]):
    """What the Tickets that ended in the last 12 weeks cost: the whole, then by week, by Source and by rule."""

    serializer_class = LineSerializer
    pagination_class = AsListed

    def get_queryset(self) -> Any:
        return attention_ledger.lines()
