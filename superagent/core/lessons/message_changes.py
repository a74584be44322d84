"""Keeping lessons true to their messages. An event says that one was edited or deleted, and reading finds the rest."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from superagent.config import secret_patterns
from superagent.config.redaction import redact
from superagent.core.lessons import quotations, retirement
from superagent.core.lessons.causes import LessonCause
from superagent.core.lessons.models import Lesson, Lessons
from superagent.core.lessons.quotations import Flaw, Quotation
from superagent.core.ports.channel import Change, Changeable
from superagent.core.ports.failures import OutsideError, RetryLater
from superagent.core.threads.models import Source, Thread, Trigger
from superagent.work.lease import Lease
from superagent.work.models import Priority
from superagent.work.wake import wake

log = logging.getLogger(__name__)

KIND = "lessons"
THREADS_AT_ONCE = 3
EVERY_SECONDS = 3600
CHAT_REST = timedelta(days=7)  # between two readings of a message, as a chat's service counts calls by the month
_NEVER = datetime.min.replace(tzinfo=UTC)


def quoted_from(message: str, quotation: str) -> Quotation | Flaw:
    """Look for the quotation with the secrets of both texts masked, so that no lesson holds one."""
    return quotations.find(*(secret_patterns.masked(redact(each)) for each in (quotation, message)))


def notice_deletion(source: Source, thread_key: str, handle: str) -> bool:
    """Retire the lessons of a deleted message, and return whether it had any.

    Without a handle the whole Thread is deleted. Without a Thread's key, the handle alone names the message.
    """
    named = {
        name: value for name, value in [("trigger__thread__key", thread_key), ("trigger__handle", handle)] if value
    }
    ids = list(_said_in(source.name).filter(**named).values_list("id", flat=True)) if named else []
    retirement.retire_for(LessonCause.LESSON_MESSAGE_DELETED(), ids)
    return bool(ids)


def notice_edit(source: Source, thread_key: str, handle: str, *, before: str, after: str) -> None:
    """Retire the lessons whose words this edit took out. The event may be late, so the others are read afresh."""
    lessons = list(_said_in(source.name).filter(trigger__thread__key=thread_key, trigger__handle=handle))
    gone = [each.id for each in lessons if _holds(before, each) and not _holds(after, each)]
    retirement.retire_for(LessonCause.LESSON_WORDS_EDITED(), gone)
    if len(gone) < len(lessons):
        suspect(source.name, [thread_key])


def suspect(source: str, thread_keys: Collection[str]) -> None:
    """Have these Threads' lessons read before any other, as something has happened there."""
    if ids := list(_said_in(source).filter(trigger__thread__key__in=thread_keys).values_list("id", flat=True)):
        with transaction.atomic():
            Lesson.objects.filter(id__in=ids).update(reread_at=None)
            schedule(source)


def schedule(source: str) -> None:
    """Have a few of the Source's messages read again, in the caller's transaction, if any has a lesson."""
    if _said_in(source).exists():
        wake(KIND, source, Priority.UNASKED)


def reread_some(lease: Lease) -> float | None:
    """Read the few Threads of a Source whose lessons have gone longest without that."""
    retirement.follow_authors()
    source, lessons = Source.objects.get(name=lease.key), _said_in(lease.key)
    if source.enabled:
        rested = Q(reread_at=None) | Q(reread_at__lt=timezone.now() - CHAT_REST)
        reread(lessons.filter(rested) if source.port.is_chat else lessons, THREADS_AT_ONCE)
    return EVERY_SECONDS if lessons.exists() else None


def reread(lessons: Iterable[Lesson], most_threads: int) -> int:
    """Hold the lessons against their messages as they are now. Returns how many Threads it asked about.

    What cannot be read stays as it is.
    """
    by_thread: defaultdict[Thread, list[Lesson]] = defaultdict(list)
    for lesson in sorted(lessons, key=lambda each: each.reread_at or _NEVER):
        by_thread[lesson.trigger.thread].append(lesson)
    for thread, own in list(by_thread.items())[:most_threads]:
        began, changes = timezone.now(), {}
        try:
            changes = changes_to(thread, [each.trigger for each in own])
        except OutsideError as error:
            log.info("The lessons of %s were not compared with their messages: %s", thread.name, error)
            if isinstance(error, RetryLater):
                return most_threads
        for lesson in own:
            if change := changes.get(lesson.trigger.handle):
                _follow(lesson, change)
        Lesson.objects.filter(id__in=[each.id for each in own]).update(reread_at=began)
    return min(len(by_thread), most_threads)


def changes_to(thread: Thread, messages: Iterable[Trigger]) -> dict[str, Change]:
    """Returns those that were edited or deleted, by handle. Raises OutsideError."""
    if not isinstance(channel := thread.channel(), Changeable):
        return {}
    return channel.changes({each.handle: each.text for each in messages})


def _follow(lesson: Lesson, change: Change) -> None:
    if change.text is None:
        retirement.retire_for(LessonCause.LESSON_MESSAGE_DELETED(), [lesson.id])
    elif not isinstance(found := quoted_from(change.text, lesson.text), Quotation):
        retirement.retire_for(LessonCause.LESSON_WORDS_EDITED(), [lesson.id])
    elif change.is_by_author and found.sentence != lesson.sentence:  # who may have put a "not" before the words
        # Whoever then says the former sentence does not repeat this lesson.
        Lesson.objects.active().filter(id=lesson.id).update(sentence=found.sentence, fingerprint=f"edited {lesson.id}")


def _holds(message: str, lesson: Lesson) -> bool:
    return isinstance(quoted_from(message, lesson.text), Quotation)


def _said_in(source: str) -> Lessons:
    return Lesson.objects.active().filter(trigger__source=source).select_related("trigger__thread__source")
