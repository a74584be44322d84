"""Comparing a toolchain's version with the version that a repository asks for, and noting a difference."""

import re

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from executor.causes import SetupNote
from executor.environment.detection.detection_state import Folder

_HYPHEN = re.compile(r"(\S+) - (\S+)")
_BOUND = re.compile(r"(\^|~=|~>?|[<>!=]=|[<>=])?\s*v?(\d{1,9}(?:\.\d{1,9})*)(\.[xX*])?([^\s,]*)")


def meets(version: str, wanted: str) -> bool:
    """Whether the version is in a Python, Poetry or npm range. A range without a number, such as `lts/*`, is met."""
    try:
        return any(SpecifierSet(each).contains(Version(version), prereleases=True) for each in specifiers(wanted))
    except (InvalidSpecifier, InvalidVersion):
        return True


def specifiers(wanted: str) -> list[str]:
    """Returns the range's alternatives, each as a Python version specifier."""
    alternatives = (_HYPHEN.sub(r">=\1 <=\2", each) for each in re.split(r"\|\|?", wanted[:500]))
    return [",".join(_specifier(*bound) for bound in _BOUND.findall(each)) for each in alternatives]


def series(version: str, parts: int) -> str:
    """Returns the version's first `parts` numbers, so that another patch release does not count as a difference."""
    found = re.search(r"\d+(?:\.\d+)*", version)
    return ".".join(found[0].split(".")[:parts]) if found else ""


def note_if_unmet(folder: Folder, file: str, tool: str, found: str, wanted: str, *, shown: str = "") -> bool:
    """Returns whether `found` is outside the range, and notes it if so. `shown` is the range as the file spells it."""
    if meets(found, wanted):
        return False
    words = ", ".join(re.sub(r"(?<=[<>=~^])\s+", "", shown or wanted).replace(",", " ").split()).replace(", ||, ", "||")
    folder.survey.note(SetupNote.OTHER_VERSION(file=folder.path(file), tool=tool, wanted=words, found=found))
    return True


def note_missing(folder: Folder, file: str, tool: str) -> None:
    folder.survey.note_gap(SetupNote.MISSING_TOOL(file=folder.path(file), tool=tool))


def _specifier(operator: str, number: str, wildcard: str, rest: str) -> str:
    parts = [int(each) for each in number.split(".")]
    exact = number + (rest if re.fullmatch(r"[.-]?(a|b|rc|dev|post)\d*", rest) else "")
    match operator:
        case "^":
            kept = next((at for at, part in enumerate(parts) if part), len(parts) - 1)
            return f">={exact},<{_next(parts[: kept + 1])}"
        case "~" | "~>":
            return f">={exact},<{_next(parts[:2])}"
        case "" | "=":
            return f"=={number}.*" if exact == number else f"=={exact}"
        case "==" | "!=":
            return f"{operator}{exact}{'.*' if wildcard else ''}"
        case "<=" if len(parts) < 3:
            return f"<{_next(parts)}"
    return f"{operator}{exact}"


def _next(parts: list[int]) -> str:
    return ".".join(map(str, [*parts[:-1], parts[-1] + 1]))
