"""Updating a body that the agent and people both write in. What people added, changed or deleted stays so."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import Match, SequenceMatcher

from sources.github.payloads.agent_posts import as_read

MOST_COMPARISONS = 200_000


class _Matcher(SequenceMatcher[str]):
    """Takes what is left for changed once it has made many comparisons. Their number can grow with the lines' cube."""

    def __init__(self, base: list[str], other: list[str]) -> None:
        self._base, self._counts, self._left = base, Counter(filter(None, other)), MOST_COMPARISONS
        super().__init__(lambda line: not line, base, other, autojunk=False)

    def find_longest_match(self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None) -> Match:
        if self._left >= 0:
            self._left -= sum(1 + self._counts[line] for line in self._base[alo:ahi])
        return super().find_longest_match(alo, ahi, blo, bhi) if self._left >= 0 else Match(alo, blo, 0)


@dataclass(frozen=True)
class _Change:
    """The lines that take the place of the agent's earlier lines from `start` up to `end`."""

    start: int
    end: int
    lines: list[str]

    @property
    def replaced(self) -> range:
        return range(self.start, self.end)


def merge_body(*, written: str, found: str, wanted: str) -> tuple[str, str]:
    """Returns the body to write, and the agent's part of it.

    `written` is the agent's part as this last returned it, `found` the body as it is now, and `wanted` the agent's new
    text.
    """
    base, now, new = _lines(written), _lines(found), _lines(wanted)
    for start, first, size in _matcher(base, now).get_matching_blocks():
        base[start : start + size] = now[first : first + size]  # as they stand, with the marks that defuse mentions
    theirs = list(_changes(base, now))
    new = _without(new, theirs)  # a worker that repeats a person's lines does not make them its own
    taken = {number for change in theirs for number in change.replaced}
    ours = [change for change in _changes(base, new) if not _is_overruled(change, base, taken)]
    return "\n".join(_applied(base, [*ours, *theirs])), "\n".join(_applied(base, ours))


def has_landed(*, written: str, attempted: str, found: str) -> bool:
    """Whether the body shows all that was changed from `written` to `attempted`."""
    old, new, now = (set(_read(_lines(text))) - {""} for text in (written, attempted, found))
    return new - old <= now and not (old - new) & now


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").split("\n")


def _read(lines: list[str]) -> list[str]:
    return [as_read(line) for line in lines]


def _matcher(base: list[str], other: list[str]) -> _Matcher:
    return _Matcher(_read(base), _read(other))


def _changes(base: list[str], other: list[str]) -> Iterator[_Change]:
    for kind, start, end, first, last in _matcher(base, other).get_opcodes():
        if kind != "equal":
            yield _Change(start, end, other[first:last])


def _without(lines: list[str], changes: list[_Change]) -> list[str]:
    """Returns the lines without the first place at which they have each change's whole passage."""
    lines, read = list(lines), "\n".join(["", *_read(lines), ""])
    for change in changes:
        passage = as_read("\n".join(change.lines))
        if passage and (at := read.find(f"\n{passage}\n")) >= 0:
            start = read.count("\n", 0, at)
            del lines[start : start + passage.count("\n") + 1]
            read = read[:at] + read[at + len(passage) + 1 :]
    return lines


def _is_overruled(ours: _Change, base: list[str], taken: set[int]) -> bool:
    """Whether people have changed or deleted all the text that this change replaces, or that it is inserted into."""
    around = ours.replaced or (ours.start - 1, ours.start)
    concerned = [number for number in around if number not in range(len(base)) or base[number]]
    return bool(concerned) and taken.issuperset(concerned)


def _applied(base: list[str], changes: list[_Change]) -> Iterator[str]:
    gone = {number for change in changes for number in change.replaced}
    added = defaultdict[int, list[str]](list)
    for change in changes:
        added[change.start] += change.lines
    for number in range(len(base) + 1):
        yield from added.get(number, ())
        if number < len(base) and number not in gone:
            yield base[number]
