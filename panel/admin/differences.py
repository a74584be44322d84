"""How two versions of a table differ, key by key and line by line."""

import difflib
import json
from dataclasses import dataclass
from typing import Any

from superagent.config.store import Document
from superagent.ops.configuration.documents import leaves

CONTEXT_LINES = 2


@dataclass(frozen=True)
class DiffLine:
    kind: str  # same, removed, added or gap
    text: str = ""


@dataclass(frozen=True)
class Difference:
    key: str
    lines: list[DiffLine]
    label: str = ""  # shown in place of the key


def between(before: Document, after: Document, key: str) -> list[Difference]:
    """Returns the keys that differ. Stored secrets are never shown; the caller must take typed secrets out first."""
    old, new = dict(leaves(_by_id(before), key)), dict(leaves(_by_id(after), key))
    found = [Difference(name, of_texts(_text(old.get(name)), _text(new.get(name)))) for name in sorted(old | new)]
    return [each for each in found if each.lines]


def of_texts(before: str, after: str) -> list[DiffLine]:
    old, new = before.splitlines(), after.splitlines()
    lines: list[DiffLine] = []
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT_LINES):
        lines += [DiffLine("gap")] if lines else []
        for change, start, end, new_start, new_end in group:
            lines += [DiffLine("same" if change == "equal" else "removed", text) for text in old[start:end]]
            lines += [DiffLine("added", text) for text in new[new_start:new_end] if change != "equal"]
    return lines


def _by_id(value: Any) -> Any:
    """Key each list of tables by id, so that removing the first rule does not look like a change to all the rest."""
    if isinstance(value, list) and value and all(isinstance(item, dict) and "id" in item for item in value):
        return {item["id"]: {name: part for name, part in item.items() if name != "id"} for item in value}
    return {name: _by_id(part) for name, part in value.items()} if isinstance(value, dict) else value


def _text(value: object) -> str:
    match value:
        case None | dict():
            return ""
        case str():
            return value
        case list():
            return "\n".join(map(_text, value))
        case _:
            return json.dumps(value).removesuffix(".0")
