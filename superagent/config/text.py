"""Outside text, made safe to store and bounded in size."""

import re
from typing import Annotated

from pydantic import BeforeValidator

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


def head_and_tail(text: str, limit: int) -> str:
    """At most `limit` bytes, from both ends: errors tend to come last."""
    data = text.encode()
    if len(data) <= limit:
        return text
    half = (limit - 60) // 2
    gap = f"\n[… {len(data) - 2 * half:,} bytes left out …]\n"
    return data[:half].decode(errors="ignore") + gap + data[-half:].decode(errors="ignore")
