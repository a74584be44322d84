"""The filters of the API's lists. One that a list does not have is refused, as ignoring it would mislead."""

from typing import Any

from rest_framework import serializers
from rest_framework.filters import BaseFilterBackend
from rest_framework.request import Request

from sources.operator.threads import NAME as OPERATOR
from superagent.core.threads.models import Source

PAGING_AND_FORMAT = ("limit", "cursor", "offset", "format")


class KnownFiltersOnly(BaseFilterBackend):
    """A list names its filters in `filters`, as a serializer, and applies them itself."""

    def filter_queryset(self, request: Request, queryset: Any, view: Any) -> Any:
        filters = list(view.filters().fields) if hasattr(view, "filters") else []
        unknown = set(request.query_params) - {*filters, *PAGING_AND_FORMAT}
        if unknown and view.action == "list":
            why = f"This list has no such filter. It has: {', '.join(filters) or 'none'}."
            raise serializers.ValidationError({name: [why] for name in sorted(unknown)})
        return queryset


class BySource(serializers.Serializer[Any]):
    source = serializers.CharField(required=False, help_text="Count only this Source.")  # type: ignore[assignment]

    @classmethod
    def chosen_in(cls, request: Request) -> str | None:
        given = request.query_params.getlist("source")
        known = sorted({*Source.objects.values_list("name", flat=True), OPERATOR})
        if len(given) > 1 or not set(given) <= set(known):
            raise serializers.ValidationError({"source": [f"It must be one Source of these: {', '.join(known)}."]})
        return given[0] if given else None
