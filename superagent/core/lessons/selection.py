"""Which lessons a Ticket's worker may be given, and how many of them fit."""

import json
from collections.abc import Iterable, Sequence

from superagent.core.lessons import message_changes, retirement
from superagent.core.lessons.authors import Allowed, Authors
from superagent.core.lessons.models import Lesson
from superagent.core.threads import excerpts
from superagent.core.threads.audience import Audience
from superagent.core.tickets.models import Ticket

ROOM = 9_000  # in bytes, for all the lessons in one conversation
ROOM_AT_THE_START = 6_000  # the rest is kept for the places where the work turns out to lead
THREADS_IN_A_TURN = 5  # that are read again before their lessons are given


def entry(lesson: Lesson) -> str:
    """Returns the lesson as a worker reads it: one line of JSON."""
    limit = {"paths": lesson.shown_paths or "those that you are working on"} if lesson.paths else {}
    fields = {"lesson": lesson.id, "author": excerpts.author_of(lesson.trigger), **limit, "said": lesson.sentence}
    return json.dumps(fields, ensure_ascii=False)


def fitting(lessons: Iterable[Lesson], room: int) -> list[Lesson]:
    """Returns as many as fit into this many bytes, in their order."""
    chosen = []
    for lesson in lessons:
        if (size := len(entry(lesson).encode()) + 1) <= room:
            chosen.append(lesson)
            room -= size
    return chosen


def crowded_out(active: Sequence[Lesson]) -> set[int]:
    """Returns the ids of the lessons for the whole repository that have no room beside the newer ones."""
    general = [each for each in active if not each.paths]
    shared = [each for each in general if not each.is_private]  # which is all that some workers get
    given = [*fitting(shared, ROOM_AT_THE_START), *fitting(general, ROOM_AT_THE_START)]
    return {each.id for each in general} - {each.id for each in given}


def within_reach(ticket: Ticket, lessons: Iterable[Lesson]) -> list[Lesson]:
    """Returns those that the Ticket's readers may learn of. It may ask the Forge, and withholds if that fails.

    All work in a public repository is public, even if it was asked for in the very chat that a lesson comes from.
    """
    audience = Audience(ticket.thread, ticket.mandate.place_of_work)

    def may_see(lesson: Lesson) -> bool:
        thread = lesson.trigger.thread
        return audience.workplace_is_private and audience.may_see(thread.source, thread.facts)

    return [each for each in lessons if not each.is_private or may_see(each)]


class Selection:
    """The lessons of a Ticket's repository, for one turn. Each is checked at the moment when it is to be given."""

    def __init__(self, ticket: Ticket) -> None:
        self._ticket, self._threads_left = ticket, THREADS_IN_A_TURN
        self._reread: set[int] = set()

    def active(self) -> list[Lesson]:
        return list(Lesson.objects.active().of(self._ticket.mandate.place_of_work))

    def usable(self, lessons: Sequence[Lesson]) -> list[Lesson]:
        """Returns those that may be given now, as they are now, newest first."""
        if not lessons:
            return []
        retirement.follow_authors()
        stored = Lesson.objects.active().of(self._ticket.mandate.place_of_work)
        authors, present = Authors(), stored.filter(id__in=[each.id for each in lessons])
        allowed = within_reach(self._ticket, [each for each in present if authors.of(each.trigger) is Allowed.YES])
        unread = [each for each in fitting(allowed, ROOM) if each.id not in self._reread]
        self._threads_left -= message_changes.reread(unread, self._threads_left)
        self._reread.update(each.id for each in unread)
        return list(stored.filter(id__in=[each.id for each in allowed]))
