"""Retiring lessons. It is final, and the first reason stays."""

from django.utils import timezone

from superagent.config.causes import Cause
from superagent.core.lessons.authors import Allowed, Authors
from superagent.core.lessons.causes import LessonCause
from superagent.core.lessons.models import Lesson


def retire(lesson_id: int, *, by: str) -> None:
    """An operator retires the lesson. A repeat changes nothing."""
    retire_for(LessonCause.LESSON_RETIRED_BY(by=by), [lesson_id])


def retire_for(reason: Cause, ids: list[int]) -> None:
    if ids:
        active = Lesson.objects.active().filter(id__in=ids)
        active.update(state=Lesson.State.RETIRED, reason=reason, retired_at=timezone.now())


def follow_authors(*, read_group: str = "") -> None:
    """Retire the lessons of everyone who is no longer allowed. It makes no network call."""
    if lessons := list(Lesson.objects.active().select_related("trigger__thread__source").defer("trigger__text")):
        authors = Authors(read_group=read_group)
        left = [each.id for each in lessons if authors.of(each.trigger) is Allowed.NO]
        retire_for(LessonCause.LESSON_AUTHOR_LEFT(), left)
