"""What a change does to the tests that were there, and to their configuration."""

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
    weakened: list[ChangedFile] = field(default_factory=list)  # those of `tests` that lose or skip a test
    reworded: list[ChangedFile] = field(default_factory=list)  # those in which tests only assert something else
    configuration: list[ChangedFile] = field(default_factory=list)
    redefined: set[str] = field(default_factory=set)  # the commands that now run another script of a package.json
    has_lost_inline_tests: bool = False
    listed: list[ChangedTest] = field(default_factory=list)  # what a reviewer is told of

    @property
    def everything(self) -> list[ChangedFile]:
        return [*self.tests, *self.configuration]

    @property
    def to_undo(self) -> list[ChangedFile]:
        """The changes that a pass must not rest on. New tests go with them, as they may need or collide with them."""
        if self.configuration or any(each.is_removed for each in self.weakened):
            return [each for each in self.everything if each not in self.reworded]
        return self.weakened


def find(repository: Path, bases: Sequence[str], head: str, commands: Sequence[str]) -> TestChanges:
    """Compares the head with the first base. A file that the head has as another base has it is not its change."""
    changes = changed_files.between(repository, bases[0], head)
    for other in bases[1:]:
        differing = {each.path for each in changed_files.between(repository, other, head)}
        changes = [each for each in changes if each.path in differing]
    return _Comparison(repository, bases[0], head, changes, commands).sorted()


class _Comparison:
    def __init__(
        self, repository: Path, base: str, head: str, changes: list[ChangedFile], commands: Sequence[str]
    ) -> None:
        self._repository, self._changes, self._found = repository, changes, TestChanges()
        paths = [each.path for each in changes]
        wanted = [path for path in paths if _may_hold_tests(path) or file_kinds.has_settings_inside(path)][:MOST_READ]
        old_tree = Tree(repository, base)
        self._old, self._new = (each.read_all(wanted, LARGEST_READ) for each in (old_tree, Tree(repository, head)))
        self._scripted = [each for each in commands if file_kinds.words_of([each]) & {"npm", "pnpm", "yarn"}]
        manifest = old_tree.read("package.json") or "" if self._scripted else ""
        scripts = file_kinds.scripts_in("package.json", manifest, file_kinds.words_of(self._scripted))
        self._commands = [*commands, *scripts]
        had, has = (_tests_in(texts) for texts in (self._old, self._new))
        self._lost = had - has  # a test that has moved to another file is not lost

    def sorted(self) -> TestChanges:
        for change in self._changes:
            if file_kinds.is_configuration(change.path, self._commands) or self._has_other_settings(change):
                self._found.configuration.append(change)
                self._list(change)
            elif _may_hold_tests(change.path):
                self._add_tests(change)
        return self._found

    def _has_other_settings(self, change: ChangedFile) -> bool:
        if not file_kinds.has_settings_inside(path := change.path):
            return False
        old, new = self._old.get(path, ""), self._new.get(path, "")
        redefined = set()
        for command in self._scripted:
            before, after = (file_kinds.scripts_in(path, each, file_kinds.words_of([command])) for each in (old, new))
            redefined |= {command} if before and before != after else set()
        self._found.redefined |= redefined
        return bool(redefined) or file_kinds.settings_in(path, old) != file_kinds.settings_in(path, new)

    def _add_tests(self, change: ChangedFile) -> None:
        old, new = self._old.get(change.path, ""), self._new.get(change.path, "")
        had, has = (Counter(file_kinds.names_of_tests(each)) for each in (old, new))
        lost = [name for name in had - has if name in self._lost]
        if not file_kinds.is_test(change.path):  # its tests cannot be put back without undoing the rest
            if lost or new.count("#[ignore") > old.count("#[ignore"):
                self._found.has_lost_inline_tests = True
                self._list(change, lost)
            return
        self._found.tests.append(change)
        if change.is_new:
            return
        is_altered, skips = self._edits(change, old, new) if old and new else (True, True)
        may_be_shadowed = change.path.endswith(".py") and any(name in had for name in has - had)
        if lost or skips or may_be_shadowed:
            self._found.weakened.append(change)
        elif is_altered:
            self._found.reworded.append(change)
        if lost or skips or is_altered:
            self._list(change, lost)

    def _edits(self, change: ChangedFile, old: str, new: str) -> tuple[bool, bool]:
        """Returns whether the change does more than add tests, and whether it adds anything that skips some."""
        old_lines, new_lines, is_altered, skips = old.split("\n"), new.split("\n"), False, 0
        for hunk in hunks.between(self._repository, change.old_blob, change.new_blob):
            removed, added = _telling(old_lines, hunk.old), _telling(new_lines, hunk.new)
            is_own_passage = not added or not added[0][0].isspace() or file_kinds.names_of_tests("\n".join(added))
            is_altered |= bool(removed) or not is_own_passage
            skips += _skips(added) - _skips(removed)
        return is_altered, skips > 0

    def _list(self, change: ChangedFile, lost: Sequence[str] = ()) -> None:
        if len(self._found.listed) < MOST_LISTED:
            path, names = storable(change.path), tuple(map(storable, lost[:MOST_LISTED]))
            self._found.listed.append(ChangedTest(path=path, is_removed=change.is_removed, lost=names))


def _may_hold_tests(path: str) -> bool:
    return file_kinds.is_test(path) or path.endswith(".rs")


def _tests_in(texts: dict[str, str]) -> Counter[str]:
    return Counter(name for text in texts.values() for name in file_kinds.names_of_tests(text))


def _telling(lines: list[str], numbers: range) -> list[str]:
    chosen = lines[numbers.start - 1 : numbers.stop - 1] if numbers else []
    return [line for line in (each[:400].rstrip() for each in chosen) if not _HARMLESS_LINE.match(line)]


def _skips(lines: list[str]) -> int:
    """Counts what skips tests. A comment or a text that these lines leave open takes in the lines below them."""
    text = "\n".join(lines)
    is_left_open = text.count('"""') % 2 or text.count("'''") % 2 or text.count("/*") > text.count("*/")
    return sum(bool(file_kinds.SKIPS.search(line)) for line in lines) + bool(is_left_open)
