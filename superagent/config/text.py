"""Outside text, made safe to store and bounded in size."""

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


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def _outside(value: object) -> object:
    return storable(value) if isinstance(value, str) else "" if value is None else value


Text = Annotated[str, BeforeValidator(_outside)]


def folded(text: str) -> str:
    """Returns the text without differences of letter case or of the width of characters, for comparing."""
    bounded = _RUN_OF_MARKS.sub(rf"\g<0>{_ENDS_A_RUN}", text)
    return unicodedata.normalize("NFKC", bounded).replace(_ENDS_A_RUN, "").casefold()


def shorten(text: str, limit: int) -> str:
    """Returns at most `limit` characters from the start of the text, with an ellipsis if it was cut."""
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def masked_pieces(secrets: Iterable[str]) -> list[str]:
    """Returns the texts that a mask replaces, longest first, so that none that holds another is left in part."""
    whole = {each for each in secrets if len(each) >= SHORTEST_SECRET}
    # A key of several lines is often shown with each line numbered, indented or quoted.
    lines = {line for secret in whole if "\n" in secret for line in re.findall(r"[A-Za-z0-9+/]{40,}", secret)}
    return sorted(whole | lines, key=len, reverse=True)


def without(secrets: Iterable[str], text: str) -> str:
    for piece in masked_pieces(secrets):
        text = text.replace(piece, MASK)
    return text


def one_line(text: str, limit: int) -> str:
    """Returns the text as one short line without control characters, which could rewrite what a terminal shows."""
    return shorten("".join(each if each.isprintable() else "\ufffd" for each in " ".join(text.split())), limit)


def head_and_tail(text: str, limit: int) -> str:
    """Returns at most `limit` bytes from both ends of the text, since errors tend to come last."""
    data = text.encode()
    if len(data) <= limit:
        return text
    half = (limit - 60) // 2
    gap = f"\n[… {len(data) - 2 * half:,} bytes left out …]\n"
    return data[:half].decode(errors="ignore") + gap + data[-half:].decode(errors="ignore")
