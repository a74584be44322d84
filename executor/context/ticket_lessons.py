"""The lessons that a Ticket's worker is given, and when."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from executor.context.lesson_feed import ENTRY, HEADING, LessonFeed
from executor.environment.instructions.directory_notes import MOST_PATHS
from executor.git.command import GitError, git
from executor.workspace.ready_clone import TicketWorkspace
from superagent.config.redaction import redact
from superagent.core.lessons import paths, selection
from superagent.core.lessons.models import Insertion, Lesson
from superagent.core.lessons.selection import ROOM, ROOM_AT_THE_START, Selection

RETIRED = "A note from the host: lesson {number} is retired, and no longer holds."
_PATH_IN_PROSE = re.compile(r"[A-Za-z0-9_.@+/-]+|[\w.@+/-]+")


class TicketLessons(LessonFeed):
    def __init__(self, workspace: TicketWorkspace) -> None:
        self._workspace, self._ticket = workspace, workspace.ticket
        self._selection = Selection(workspace.ticket)
        self._given: set[int] = set()  # to any of its conversations
        self._withheld: set[int] = set()  # for the rest of the turn, so that no step asks about them again

    @property
    def are_any(self) -> bool:
        return bool(self._active or self._insertions)

    def for_turn(self, in_view: str) -> str:
        known = _numbers_in(in_view + "\n" + "\n".join(self._insertions.values()))
        self._given |= known
        due = [each for each in self._active if not each.paths or paths.cover(each.paths, self._named)]
        lessons = self._message(due, in_view, ROOM_AT_THE_START)
        retired = Lesson.objects.filter(id__in=known, state=Lesson.State.RETIRED).order_by("id")
        notes = (RETIRED.format(number=number) for number in retired.values_list("id", flat=True))
        return "\n\n".join(filter(None, [*(each for each in notes if each not in in_view), lessons]))

    def for_calls(self, calls: Sequence[object], in_view: str) -> str:
        return self._message(self._for_paths_in(calls), in_view, ROOM)

    def for_summary(self, replaced: str, in_view: str) -> str:
        had = _numbers_in(replaced)
        due = [each for each in self._selection.active() if each.id in had or each.ticket_id == self._ticket.id]
        return self._message(sorted(due, key=lambda each: each.id not in had), in_view, ROOM)

    def insertions(self) -> Mapping[str, str]:
        return self._insertions

    def insert(self, after: str, calls: Sequence[object], in_view: str) -> str:
        lost = [each for each in self._active if each.id in self._given]
        if text := self._message([*lost, *self._for_paths_in(calls)], in_view, ROOM):
            with self._workspace.lease.atomic():
                Insertion.objects.create(ticket=self._ticket, after=after, text=text)
            self._insertions[after] = text
        return text

    def _for_paths_in(self, calls: Sequence[object]) -> list[Lesson]:
        """A worker still has before it the lessons that it has just kept."""
        limited = [each for each in self._active if each.paths and each.ticket_id != self._ticket.id]
        worked_in = [path for call in calls if limited for path in self._workspace.directory_notes.paths_in(call)]
        return [each for each in limited if paths.cover(each.paths, worked_in)]

    def _message(self, due: Sequence[Lesson], in_view: str, room: int) -> str:
        """Returns those that are not in view, as far as they may be given and fit beside the ones that are."""
        shown = list(ENTRY.finditer(in_view))
        room -= sum(len(each[0].encode()) for each in shown)
        passed_over = self._withheld | {int(each[1]) for each in shown}
        wanted = [each for each in dict.fromkeys(due) if each.id not in passed_over and selection.fitting([each], room)]
        usable = {each.id: each for each in self._selection.usable(wanted)}
        self._withheld |= {each.id for each in wanted} - usable.keys()
        chosen = selection.fitting([usable[each.id] for each in wanted if each.id in usable], room)
        self._given |= {each.id for each in chosen}
        entries = map(selection.entry, sorted(chosen, key=lambda each: (each.said_at, each.id), reverse=True))
        return redact("\n".join([HEADING, *entries])) if chosen else ""

    @cached_property
    def _active(self) -> list[Lesson]:
        return self._selection.active()

    @cached_property
    def _insertions(self) -> dict[str, str]:
        return dict(Insertion.objects.filter(ticket=self._ticket).values_list("after", "text"))

    @cached_property
    def _named(self) -> list[str]:
        """The paths that the request names, and those that the pull request changes on which it was made."""
        snapshot, files = self._ticket.mandate.snapshot, self._workspace.repository.tree.files
        texts = [snapshot.title, *(each.about.partition("\n")[0] for each in snapshot.requests), *snapshot.texts]
        found = (word.rstrip(".") for text in texts for word in _PATH_IN_PROSE.findall(text))
        words = dict.fromkeys(posixpath.normpath(word) for word in found if "/" in word or "." in word)
        named = list(words)[:MOST_PATHS]
        # A traceback has more before a file's path, and a person may give only its name.
        endings = {word.split("/", cut)[-1] for word in named for cut in range(min(word.count("/"), 20) + 1)}
        meant = [path for path in files if path in endings or posixpath.basename(path) in words]
        return [*named, *sorted(meant)[:MOST_PATHS], *self._changed()[:MOST_PATHS]]

    def _changed(self) -> list[str]:
        ticket = self._ticket
        if not (ticket.pull_branch or ticket.why_separate):
            return []
        repository = self._workspace.repository
        # Work on a shared branch's pull request goes into that branch, which is then its own base.
        for base in dict.fromkeys([ticket.base_branch, repository.remote.default_branch]):
            changes = f"refs/heads/{base}...{ticket.base_sha}"
            try:
                if names := git(repository.mirror, "diff", "--name-only", "--no-renames", "-z", changes, "--"):
                    return names.rstrip("\0").split("\0")
            except GitError:  # the branch is gone, or shares no history with the head
                continue
        return []


def _numbers_in(text: str) -> set[int]:
    return set(map(int, ENTRY.findall(text)))
