"""Finding the instructions of the directories that a tool call works in, for any agent's tools."""

import json
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from executor.environment.instructions.instructions import Instructions
from executor.sandbox.layout import Layout

MOST_BYTES_AT_ONCE = 90_000
MOST_PATHS = 2_000
LONGEST_PATH = 1_000
REMEMBERED_CALLS = 10_000

# The names of arguments in the built-in tools and in common agents' tools.
_COMMAND = re.compile(r"command|cmd|script|code", re.IGNORECASE)
_WORKING_DIRECTORY = re.compile(r"cwd|work(ing)?_?dir(ectory)?", re.IGNORECASE)
_PATH = re.compile(r".*(path|file|file_?name|dir|directory|directorie)s?", re.IGNORECASE)
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)

_WORD = re.compile(r"""(?:"[^"\n]*"|'[^'\n]*'|\\.|[^\s"'\\;&|<>()`=:,])+""")
_QUOTING = re.compile(r"""["']|\\(?=.)""")
_PIECE = re.compile(r"[\w.~$@+/-]+")


class DirectoryNotes:
    def __init__(self, instructions: Instructions, layout: Layout) -> None:
        self._instructions, self._layout = instructions, layout
        self._for_text = lru_cache(REMEMBERED_CALLS)(self._find)  # an outside agent sends every call at every step

    @property
    def are_any(self) -> bool:
        return bool(self._instructions.directories)

    def for_call(self, arguments: object) -> tuple[str, ...]:
        """Returns a message for each directory with instructions that a call works in, from its table or any text."""
        if not self.are_any:
            return ()
        return self._for_text(arguments if isinstance(arguments, str) else json.dumps(arguments))

    def paths_in(self, arguments: object) -> list[str]:
        """Returns all that may be a path of the clone in a call's arguments, relative to its root."""
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        named = [path for path in dict.fromkeys(_named(text)) if len(path) <= LONGEST_PATH]
        return list(filter(None, map(self._in_clone, named[:MOST_PATHS])))

    def _find(self, arguments: str) -> tuple[str, ...]:
        return tuple(self._instructions.for_paths(self.paths_in(arguments)))

    def _in_clone(self, path: str) -> str:
        """Returns the path relative to the clone's root, or "" if it lies outside the clone."""
        clone, (first, _, rest) = f"{self._layout.clone}/", path.partition("/")
        start = {"~": self._layout.home, "$HOME": self._layout.home, "$PWD": self._layout.clone}.get(first)
        whole = posixpath.normpath(f"{start}/{rest}" if start else posixpath.join(clone, path))
        return whole.removeprefix(clone) if whole.startswith(clone) else ""


def as_many_as_fit(notes: Iterable[str], known: Collection[str]) -> list[str]:
    """Returns the new notes that fit in one step. The others come when the worker next works in their directory."""
    fitting, room = [], MOST_BYTES_AT_ONCE
    for text in dict.fromkeys(notes):
        if text not in known and (size := len(text.encode())) <= room:
            fitting.append(text)
            room -= size
    return fitting


def _named(arguments: str) -> Iterator[str]:
    try:
        table = json.loads(arguments)
    except (ValueError, RecursionError):
        table = None
    texts = list(_texts(table)) if isinstance(table, dict) else [("", arguments)]
    start = next((text for key, text in texts if _WORKING_DIRECTORY.fullmatch(key)), ".")
    yield start
    for key, text in texts:
        if _COMMAND.fullmatch(key):
            yield from _in_command(text, start)
        elif _PATH.fullmatch(key):
            yield text
        yield from (_joined(start, path.strip()) for path in _PATCHED.findall(text))


def _texts(table: dict[str, object]) -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        yield from ((key, each) for each in (value if isinstance(value, list) else [value]) if isinstance(each, str))


def _in_command(command: str, start: str) -> Iterator[str]:
    """Yields each word as a path. After a `cd`, which may be in a subshell, it is tried from both directories."""
    here, before = start, ""
    for word in (_QUOTING.sub("", each) for each in _WORD.findall(command)):
        if before in {"cd", "pushd", "-C"}:
            yield (here := _joined(here, word)[:LONGEST_PATH])
        # A quoted word may be a program, with paths of its own.
        for path in (word, *(piece for piece in _PIECE.findall(word) if "/" in piece)):
            yield from (_joined(start, path), _joined(here, path))
        before = word


def _joined(directory: str, path: str) -> str:
    return path if path.startswith(("~", "$")) else posixpath.join(directory, path)
