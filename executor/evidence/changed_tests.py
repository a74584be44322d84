"""What a change does to the tests that were there, and to their configuration."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from executor.evidence import changed_files, file_kinds
from executor.evidence.changed_files import ChangedFile
from executor.git import hunks
from executor.git.tree import Tree
from superagent.config.text import storable
from superagent.core.tickets.evidence_record import ChangedTest

LARGEST_READ = 1 << 20
MOST_READ = 500
MOST_LISTED = 200
_HARMLESS_LINE = re.compile(r"\s*(?:$|(?:import|from|use) |.*\brequire\()")


@dataclass
class TestChanges:
    """Each list of files holds changes from the base to the head."""

    tests: list[ChangedFile] = field(default_factory=list)  # new ones too
    configuration: list[ChangedFile] = field(default_factory=list)
    weakened: list[ChangedFile] = field(default_factory=list)  # those of `tests` that lose or skip a test
    redefines_commands: bool = False  # whether a command now runs another script of a package.json
    listed: list[ChangedTest] = field(default_factory=list)  # what a reviewer is told of

    @property
    def everything(self) -> list[ChangedFile]:
        return [*self.tests, *self.configuration]

    @property
    def to_undo(self) -> list[ChangedFile]:
        """The changes that a pass must not rest on. New tests may need new configuration, so they go with it."""
        return self.everything if self.configuration else self.weakened


def find(repository: Path, base: str, head: str, commands: Sequence[str]) -> TestChanges:
    return _Comparison(repository, base, head, commands).sorted()


class _Comparison:
    def __init__(self, repository: Path, base: str, head: str, commands: Sequence[str]) -> None:
        self._repository, self._changes = repository, changed_files.between(repository, base, head)
        self._words, self._found = file_kinds.words_of(commands), TestChanges()
        paths = [each.path for each in self._changes]
        wanted = [path for path in paths if _may_hold_tests(path) or file_kinds.has_settings_inside(path)][:MOST_READ]
        old_tree = Tree(repository, base)
        self._old, self._new = (each.read_all(wanted, LARGEST_READ) for each in (old_tree, Tree(repository, head)))
        if self._words & {"npm", "pnpm", "yarn"}:
            scripts = file_kinds.scripts_in("package.json", old_tree.read("package.json") or "", self._words)
            self._named = self._words | file_kinds.words_of(scripts)
        else:
            self._words, self._named = set(), self._words
        had, has = (_tests_in(texts) for texts in (self._old, self._new))
        self._lost = had - has  # a test that has moved to another file is not lost

    def sorted(self) -> TestChanges:
        for change in self._changes:
            if file_kinds.is_configuration(change.path, self._named) or self._has_other_settings(change):
                self._found.configuration.append(change)
                self._list(change)
            elif _may_hold_tests(change.path):
                self._add_tests(change)
        return self._found

    def _has_other_settings(self, change: ChangedFile) -> bool:
        if not file_kinds.has_settings_inside(path := change.path) or file_kinds.is_test(path):
            return False
        old, new = self._old.get(path, ""), self._new.get(path, "")
        scripts = file_kinds.scripts_in(path, old, self._words)
        if scripts and scripts != file_kinds.scripts_in(path, new, self._words):
            self._found.redefines_commands = True
            return True
        return file_kinds.settings_in(path, old) != file_kinds.settings_in(path, new)

    def _add_tests(self, change: ChangedFile) -> None:
        old, new = self._old.get(change.path, ""), self._new.get(change.path, "")
        gone = Counter(file_kinds.names_of_tests(old)) - Counter(file_kinds.names_of_tests(new))
        lost = [name for name in gone if name in self._lost]
        if not file_kinds.is_test(change.path):  # its tests cannot be put back without undoing the rest
            if lost or new.count("#[ignore") > old.count("#[ignore"):
                self._list(change, lost)
            return
        self._found.tests.append(change)
        if change.is_new or (change.is_removed and self._has_moved(change)):
            return
        is_altered, skips = self._edits(change, old, new) if old and new else (True, True)
        if lost or skips:
            self._found.weakened.append(change)
        if lost or skips or is_altered:
            self._list(change, lost)

    def _has_moved(self, change: ChangedFile) -> bool:
        """Whether the same file is elsewhere among the tests, under a name that a runner would collect as well."""
        name = posixpath.basename(change.path)
        copies = (each.path for each in self._changes if each.new_blob == change.old_blob)
        return any(posixpath.basename(path) == name and file_kinds.is_test(path) for path in copies)

    def _edits(self, change: ChangedFile, old: str, new: str) -> tuple[bool, bool]:
        """Returns whether the change does more than add tests, and whether it adds anything that skips some."""
        old_lines, new_lines, is_altered, skips = old.split("\n"), new.split("\n"), False, 0
        for hunk in hunks.between(self._repository, change.old_blob, change.new_blob):
            removed, added = _telling(old_lines, hunk.old), _telling(new_lines, hunk.new)
            is_own_passage = not added or not added[0][0].isspace() or file_kinds.names_of_tests("\n".join(added))
            is_altered |= bool(removed) or not is_own_passage
            skips += sum(map(_skips, added)) - sum(map(_skips, removed))
        return is_altered, skips > 0

    def _list(self, change: ChangedFile, lost: Sequence[str] = ()) -> None:
        if len(self._found.listed) < MOST_LISTED:
            names = tuple(lost[:MOST_LISTED])
            self._found.listed.append(ChangedTest(path=storable(change.path), is_removed=change.is_removed, lost=names))


def _may_hold_tests(path: str) -> bool:
    return file_kinds.is_test(path) or path.endswith(".rs")


def _tests_in(texts: dict[str, str]) -> Counter[str]:
    return Counter(name for text in texts.values() for name in file_kinds.names_of_tests(text))


def _telling(lines: list[str], numbers: range) -> list[str]:
    chosen = lines[numbers.start - 1 : numbers.stop - 1] if numbers else []
    return [line for line in (each[:400].rstrip() for each in chosen) if not _HARMLESS_LINE.match(line)]


def _skips(line: str) -> bool:
    return bool(file_kinds.SKIPS.search(line))
