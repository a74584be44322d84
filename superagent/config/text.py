"""Outside text, made safe to store and bounded in size.

Half a secret is not recognised, so no cut here goes through one. A text may thus be redacted before or after it is cut.
"""

import re
import unicodedata
from collections.abc import Iterable
from typing import Annotated

from pydantic import BeforeValidator

# Anything shorter is a placeholder such as "none", and would match ordinary text.
SHORTEST_SECRET = 8
MASK = "[redacted]"
# PostgreSQL refuses NUL, and UTF-8 cannot carry a lone surrogate.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# Combining marks are among these. Normalising sorts each run of them, in a time that grows with its square.
_RUN_OF_MARKS = re.compile(r"(?:[^\w\x00-\x7f]|[\uff9e\uff9f]){30}")
_ENDS_A_RUN = "\u034f"
_GAP = re.compile(r"(\n\[… [0-9,]+ bytes left out …\]\n)")
MOST_GAPS = 10
SHORTEST_PART = 4

_kept_whole: set[str] = set()


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def _outside(value: object) -> object:
    return storable(value) if isinstance(value, str) else "" if value is None else value


Text = Annotated[str, BeforeValidator(_outside)]


def folded(text: str) -> str:
    """Returns the text without differences of letter case or of the width of characters, for comparing."""
    bounded = _RUN_OF_MARKS.sub(rf"\g<0>{_ENDS_A_RUN}", text)
    return unicodedata.normalize("NFKC", bounded).replace(_ENDS_A_RUN, "").casefold()


def keep_whole(secrets: Iterable[str]) -> None:
    """From now on, this process cuts a text before or after each of these, and never inside."""
    _kept_whole.update(masked_pieces(secrets))


def first(text: str, limit: int) -> str:
    """Returns at most `limit` characters from the start of the text."""
    while across := _secrets_across(text, limit):
        limit = min(start for start, _ in across)
    return text[:limit]


def last(text: str, limit: int) -> str:
    """Returns at most `limit` characters from the end of the text."""
    cut = max(len(text) - limit, 0)
    while across := _secrets_across(text, cut):
        cut = max(end for _, end in across)
    return text[cut:]


def _secrets_across(text: str, cut: int) -> list[tuple[int, int]]:
    secrets = _kept_whole.copy() if 0 < cut < len(text) else set()
    starts = ((text.find(each, max(cut - len(each) + 1, 0), cut + len(each) - 1), each) for each in secrets)
    return [(start, start + len(each)) for start, each in starts if start >= 0]


def shorten(text: str, limit: int) -> str:
    """Returns at most `limit` characters from the start of the text, with an ellipsis if it was cut."""
    return text if len(text) <= limit else first(text, limit - 1).rstrip() + "…"


def masked_pieces(secrets: Iterable[str]) -> list[str]:
    """Returns the texts that a mask replaces, longest first, so that none that holds another is left in part."""
    whole = {each for each in secrets if len(each) >= SHORTEST_SECRET}
    # A key of several lines is often shown with each line numbered, indented or quoted.
    lines = {line for secret in whole if "\n" in secret for line in re.findall(r"[A-Za-z0-9+/]{40,}", secret)}
    return sorted(whole | lines, key=len, reverse=True)


def without(secrets: Iterable[str], text: str) -> str:
    pieces = masked_pieces(secrets)
    for piece in pieces:
        text = text.replace(piece, MASK)
    return _without_halves(pieces, text) if " bytes left out …]" in text else text


def _without_halves(secrets: list[str], text: str) -> str:
    """Masks what is left of a secret beside a gap. A sandbox cuts its commands' output, and is told no secrets."""
    parts = _GAP.split(text, maxsplit=MOST_GAPS)
    for gap in range(1, len(parts), 2):
        before, after = parts[gap - 1], parts[gap + 1]
        near = [each for each in secrets if before[-SHORTEST_PART:] in each or after[:SHORTEST_PART] in each]
        cuts = [(each, size) for each in near for size in range(SHORTEST_PART, len(each))]
        if start := max((size for each, size in cuts if before.endswith(each[:size])), default=0):
            parts[gap - 1] = before[:-start] + MASK
        if end := max((size for each, size in cuts if after.startswith(each[-size:])), default=0):
            parts[gap + 1] = MASK + after[end:]
    return "".join(parts)


def one_line(text: str, limit: int) -> str:
    """Returns the text as one short line without control characters, which could rewrite what a terminal shows."""
    return "".join(each if each.isprintable() else "\ufffd" for each in shorten(" ".join(text.split()), limit))


def backticks_around(text: str, fewest: int = 3) -> str:
    """Returns the backticks that open and close the text as Markdown code: more than any run of them in it."""
    return "`" * max(fewest, 1 + max(map(len, re.findall("`+", text)), default=0))


def head_and_tail(text: str, limit: int) -> str:
    """Returns at most `limit` bytes from both ends of the text, since errors tend to come last."""
    data = text.encode()
    if len(data) <= limit:
        return text
    half = (limit - 60) // 2
    head = first(text, len(data[:half].decode(errors="ignore")))
    tail = last(text, len(data[-half:].decode(errors="ignore")))
    return f"{head}\n[… {len(data) - len((head + tail).encode()):,} bytes left out …]\n{tail}"
