"""The files, directories and globs to which a lesson is limited. Each is relative to the repository's root."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase

from superagent.core.declined import Declined

MOST_PATHS = 10
LONGEST_PATH = 200
MOST_ALTERNATIVES = 20
LONGEST_SHOWN_GLOB = 20

_ALTERNATIVES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_WILD = re.compile(r"[*?{\[]")


def cleaned(given: Sequence[str]) -> list[str]:
    """Returns the paths in one spelling, or none if one of them is the whole repository. Raises Declined."""
    if len(given) > MOST_PATHS:
        raise Declined(f"Give at most {MOST_PATHS} paths. Name their directory, or use a glob like `src/**/*.py`.")
    paths = []
    for each in filter(None, map(str.strip, given)):
        path = posixpath.normpath(each).lstrip("/")
        if len(path) > LONGEST_PATH or not path.isprintable():
            raise Declined(f"A path is one line of at most {LONGEST_PATH} characters. Name its directory instead.")
        if path.partition("/")[0] in {"..", "~"} or path.startswith("!"):
            raise Declined(f"`{path}` is no path in the repository. Give it from the root, like `src/` or `*.md`.")
        paths.append(f"{path}/" if each.endswith("/") else path)
    return [] if any(not each.strip("./*") for each in paths) else list(dict.fromkeys(paths))


def is_real(pattern: str, exists: Callable[[str], bool]) -> bool:
    """Returns whether the repository has the path, but for a short glob. Any other is a model's own text."""
    fixed = _fixed_part(pattern)
    rest = pattern.removeprefix(fixed).strip("/")
    is_short = len(rest) <= LONGEST_SHOWN_GLOB and " " not in rest
    return exists(pattern.rstrip("/")) or (is_short and (not fixed or exists(fixed)))


def cover(patterns: Iterable[str], paths: Sequence[str]) -> bool:
    """Returns whether any of these files or directories lies within any of the patterns."""
    spelled_out = [each for pattern in patterns for each in _spelled_out(pattern)]
    return any(_covers(pattern, path) for pattern in spelled_out for path in paths)


def _covers(pattern: str, path: str) -> bool:
    parts, names = pattern.rstrip("/").split("/"), path.split("/")
    if "/" not in pattern and _fits(names[-1], pattern):  # as in `*.md` or `Makefile`, in any directory
        return True
    if path == _fixed_part(pattern):
        return True
    reached = {0}  # how many of the names the parts so far can stand for
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        elif not (reached := {at + 1 for at in reached if at < len(names) and _fits(names[at], part)}):
            return False
    return True


def _fits(name: str, part: str) -> bool:
    return name == part or fnmatchcase(name, part)  # a directory may really be named `[id]`


def _fixed_part(pattern: str) -> str:
    """Returns the directories before the first wildcard, or the whole path if it has none."""
    wild = _WILD.search(pattern)
    return pattern[: wild.start()].rpartition("/")[0] if wild else pattern.rstrip("/")


def _spelled_out(pattern: str) -> list[str]:
    """Returns `*.{js,ts}` as `*.js` and `*.ts`."""
    patterns = [""]
    for index, piece in enumerate(_ALTERNATIVES.split(pattern)):
        choices = [each.strip() for each in piece.split(",")] if index % 2 else [piece]
        patterns = [start + choice for start in patterns for choice in choices][:MOST_ALTERNATIVES]
    return patterns
