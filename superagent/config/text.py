"""Outside text, made safe to store and bounded in size."""

import re
from collections.abc import Iterable
from typing import Annotated

from pydantic import BeforeValidator

# Anything shorter is a placeholder such as "none", and would match ordinary text.
SHORTEST_SECRET = 8
# PostgreSQL refuses NUL, and UTF-8 cannot carry a lone surrogate.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def _outside(value: object) -> object:
    return storable(value) if isinstance(value, str) else "" if value is None else value


Text = Annotated[str, BeforeValidator(_outside)]


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, from the start."""
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def without(secrets: Iterable[str], text: str) -> str:
    """Longest first, so that a secret inside another leaves no part of that one behind."""
    for secret in sorted((each for each in secrets if len(each) >= SHORTEST_SECRET), key=len, reverse=True):
        # A key of several lines is often shown with each line numbered, indented or quoted.
        lines = re.findall(r"[A-Za-z0-9+/]{40,}", secret) if "\n" in secret else []
        for piece in (secret, *lines):
            text = text.replace(piece, "[redacted]")
    return text


def one_line(text: str, limit: int) -> str:
    """For a terminal, where a control character could rewrite what is shown."""
    return shorten("".join(each if each.isprintable() else "\ufffd" for each in " ".join(text.split())), limit)


def head_and_tail(text: str, limit: int) -> str:
    """At most `limit` bytes, from both ends: errors tend to come last."""
    data = text.encode()
    if len(data) <= limit:
        return text
    half = (limit - 60) // 2
    gap = f"\n[… {len(data) - 2 * half:,} bytes left out …]\n"
    return data[:half].decode(errors="ignore") + gap + data[-half:].decode(errors="ignore")
