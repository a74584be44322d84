"""The lessons of all repositories."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from panel.accounts import actor_of
from panel.api.filters import BySource
from panel.api.serializers import TextOrNull
from panel.api.views import ResourceWithActions
from panel.display.senders import sender_name
from superagent.core.lessons import retirement
from superagent.core.lessons.models import Lesson


class LessonSerializer(serializers.ModelSerializer[Lesson]):
    source = serializers.CharField(source="workplace_id", help_text="The repository's Source.")  # type: ignore[assignment]
    paths = serializers.ListField(child=serializers.CharField(), help_text="Empty for the whole repository.")
    author = serializers.CharField()
    url = TextOrNull(source="trigger.url", help_text="Of its message. Null for one that was written in the panel.")
    state = serializers.CharField(help_text="`active` or `retired`.")
    private = serializers.BooleanField(source="is_private", help_text="It was said in a chat or in the panel.")
    reason = TextOrNull(help_text="Why it was retired.")

    class Meta:
        model = Lesson
        fields = [
            *("id", "source", "repository", "text", "sentence", "paths", "author", "url", "private", "ticket"),
            *("state", "reason", "created_at", "retired_at"),
        ]


class LessonFilters(BySource):
    source = serializers.CharField(required=False, help_text="Only those of this Source's repository.")
    state = serializers.ChoiceField(Lesson.State.values, required=False)


@extend_schema_view(list=extend_schema(parameters=[LessonFilters]))
class Lessons(ResourceWithActions):
    """What allowed people have said that later workers are told."""

    queryset = Lesson.objects.select_related("trigger").annotate(author=sender_name("trigger__"))
    serializer_class = LessonSerializer
    filters = LessonFilters

    def get_queryset(self) -> Any:
        lessons = super().get_queryset()
        if self.action != "list":
            return lessons
        states = self.request.query_params.getlist("state")
        if len(states) > 1 or not set(states) <= set(Lesson.State.values):
            raise serializers.ValidationError({"state": [f"It must be one of: {', '.join(Lesson.State.values)}."]})
        if source := BySource.chosen_in(self.request):
            lessons = lessons.filter(workplace=source)
        return lessons.filter(state=states[0]) if states else lessons

    @action(detail=True, methods=["post"])
    def retire(self, request: Request, pk: str) -> Response:
        """No later worker is told of it. That is final, and a repeat changes nothing."""
        return self.act(lambda lesson: retirement.retire(lesson, by=actor_of(request.user).name))
