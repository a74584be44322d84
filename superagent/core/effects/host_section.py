"""The frame of the host's section. It comes first in a post, where no unclosed markup of a worker's can hide it."""

import html
import re

from superagent.config.text import folded

HEADING = "Checked by the Superagent host"
CLOSING = "The host wrote this section from its own runs. Everything below is the agent's own account."
IN_PLACE_OF_A_COPY = "The agent's own words, which the host has not checked:"

_MARKUP = re.compile(r"<[^<>]*+>|\]\([^()]*+\)")
_NO_LETTER = re.compile(r"[\W_]++")


def framed(title: str, paragraphs: list[str]) -> str:
    return "\n\n".join([f"### {HEADING} {title}".rstrip(), *paragraphs, f"<sub>{CLOSING}</sub>", "---"])


def without_imitation(text: str) -> str:
    """Returns the text without whole copies of a section, and with a label in place of any other line of its frame."""
    heading, closing = _letters(HEADING), _letters(CLOSING)
    kept: list[str] = []
    start = None
    for line in text.split("\n"):
        letters = _letters(line)
        if letters.startswith(heading) or (heading in letters and line.lstrip().startswith(("#", "<", ">"))):
            start = len(kept) if start is None else start
            kept.append(IN_PLACE_OF_A_COPY)
        elif closing not in letters:
            kept.append(line)
        elif start is not None:
            del kept[start:]
            start = None
    return "\n".join(kept)


def _letters(line: str) -> str:
    return _NO_LETTER.sub("", folded(html.unescape(_MARKUP.sub("", line))))
