"""Finding the failing part of a CI log, and telling whether two logs show the same failure."""

import re
from collections.abc import Iterator
from itertools import islice

Span = tuple[int, int]

MOST_FAILING_LINES = 100
LINES_BEFORE, LINES_AFTER = 3, 12
LONGEST_BEFORE, LONGEST_AFTER = 300, 1500
LONGEST_COMPARED = 200_000

# What test runners and compilers print at a failure.
_FAILURE = re.compile(
    r"Assertion(?:Error|Failed)|[Aa]ssertion\b.{0,80}failed|Traceback \(most|\nE  |\bFAIL(?:ED|URE)?\b|\bnot ok\b"
    r"|panicked at|\bpanic:|(?<![\w-])error(?:\[\w+\]| [A-Z]+\d+)?:|[✕✗✖●]|\[error\](?!Process completed)"
)
# These also occur in the log of a run that passes, or say only that something failed.
_TROUBLE = re.compile(r"\[error\]|\bERROR\b|(?:Error|Exception|\bfatal):")
_INCIDENTAL = re.compile(
    r"\d{4}-\d\d-\d\d|\d\d?:\d\d:\d\d(?:[.,]\d+)?"
    r"|(?<![\w.])(?:\d{1,9}[hm] ?){0,2}\d{1,9}(?:\.\d+)? ?(?:[mµn]?s|secs?|seconds?|mins?|minutes?)\b"
    r"|\b0x[0-9a-f]{6,}|\b[0-9a-f]{8}-[0-9a-f-]{27}"
    r"|(?i:\b(?:runner|machine)(?:[ _-]name)?(?::.*|[ _-][\w-]{0,40}\d[\w-]*))"
)


def first_bytes(text: str, limit: int) -> str:
    """Returns the start of the text that fits in `limit` bytes."""
    return text[:limit].encode()[:limit].decode(errors="ignore")


class Log:
    def __init__(self, text: str) -> None:
        self.text = text
        self._failures = self._lines_with(_FAILURE)

    def failing_parts(self, room: int) -> list[Span]:
        """Returns the passages around the first failing lines, in about `room` bytes."""
        parts: list[Span] = []
        for line, _ in self._failures or self._lines_with(_TROUBLE):
            shown = parts[-1][1] if parts else 0
            start = max(self._lines_before(line, min(LONGEST_BEFORE, room // 8)), shown)
            passage = first_bytes(self.text[start : self._lines_after(line)], max(room, 0))
            if not passage:
                continue
            room -= len(passage.encode()) + (0 if start == shown else 50)  # a new passage gets a heading
            parts.append((parts.pop()[0] if parts and start == shown else start, start + len(passage)))
        return parts

    def last_parts(self, room: int, *, without: list[Span]) -> list[Span]:
        """Returns as much of the log's end as fits in about `room` bytes, leaving out the given passages."""
        edges = [0, *(edge for span in without for edge in span), len(self.text)]
        parts: list[Span] = []
        for start, end in reversed(list(zip(edges[::2], edges[1::2], strict=True))):
            if start < end and room > 0:
                passage = first_bytes(self.text[max(start, end - room) : end][::-1], room)
                parts.insert(0, (end - len(passage), end))
                room -= len(passage.encode()) + 50
        return [(start, end) for start, end in parts if start < end]

    def failing_lines(self) -> list[str]:
        return [self.text[start:end].strip() for start, end in self._failures]

    def failure(self) -> str:
        """Returns the text that tells this failure from another: the whole log, if no line of it is known to fail."""
        passages = [self.text[start : self._lines_after(start)] for start, _ in self._failures]
        others = [self.text[start:end] for start, end in self._lines_with(_TROUBLE)]
        return "".join([*passages, *others]) if passages else self.text

    def _lines_with(self, pattern: re.Pattern[str]) -> list[Span]:
        def lines() -> Iterator[Span]:
            end = 0
            while found := pattern.search(self.text, end):
                at = found.end() - 1
                start = max(self.text.rfind("\n", end, at) + 1, end, at - LONGEST_BEFORE)
                end = self.text.find("\n", at, at + LONGEST_AFTER)
                end = at + LONGEST_AFTER if end < 0 else end
                yield start, end

        return list(islice(lines(), MOST_FAILING_LINES))

    def _lines_before(self, start: int, longest: int) -> int:
        lines = self.text[max(start - longest, 0) : start].splitlines(keepends=True)
        return start - len("".join(lines[-LINES_BEFORE:]))

    def _lines_after(self, start: int) -> int:
        lines = self.text[start : start + LONGEST_AFTER].splitlines(keepends=True)
        return start + len("".join(lines[: LINES_AFTER + 1]))


def without_times(text: str) -> str:
    """Returns the text without what differs between any two runs: times, durations, addresses and runners' names."""
    return _INCIDENTAL.sub("", text)


def likeness(text: str, check: str) -> str:
    """Returns what is the same for equal failures: the text without times, the check's name or its matrix's values."""
    if len(text) > LONGEST_COMPARED:
        return text
    values = [each.strip() for each in check.partition("(")[2].rstrip(")").split(",")]
    # A bare number is too common to leave out wherever it stands: it may be all that two failures differ in.
    words = [
        rf"(?<!\d){re.escape(each)}(?:\.\d+)*" for each in (check, *values) if len(each) > 1 and not each.isdigit()
    ]
    numbers = [rf"(?i:node|java|jdk|shard)\W{{0,2}}v?{each}\b(?:\.\d+)*" for each in values if each.isdigit()]
    return re.sub("|".join([*words, *numbers]), "", without_times(text))
