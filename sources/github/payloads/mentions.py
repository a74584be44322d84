"""Mentions in Markdown, found as a reader would see them: in the rendered text."""

import re
from itertools import pairwise

from sources.github.payloads.rendered_text import ALL_BUT_OWN_PROSE, CODE, CODE_AND_LINKS, text_outside

_NAME = r"[a-z0-9][\w-]*+(?:/[\w-]++)?+"
_MENTION = re.compile(rf"(?<![\w/])@({_NAME})(?!\.\w)", re.ASCII | re.IGNORECASE)
_FIRST_WORD = re.compile(r"@([A-Za-z0-9][A-Za-z0-9-]*+) ")
_ANY_SPELLING = re.compile(rf"(@|&commat;|&#0*64;|&#x0*40;)({_NAME})", re.ASCII | re.IGNORECASE)
_BREAK = "\u200b"  # a space of no width


def _names_in(markdown: str, *, outside: frozenset[str]) -> set[str]:
    return {name.lower() for name in _MENTION.findall(text_outside(outside, markdown))}


def text_outside_code(markdown: str) -> str:
    return text_outside(CODE, markdown)


def without_mention(markdown: str, login: str) -> str:
    if "@" not in markdown:
        return markdown
    return re.sub(rf"@{re.escape(login)}(\[bot\])?(?![\w-])", " ", markdown, flags=re.ASCII | re.IGNORECASE)


def mentions(markdown: str, login: str) -> bool:
    """Returns whether the author's own prose mentions the login: not a quote, code, a link or hidden markup."""
    login = login.lower()
    if (first := _FIRST_WORD.match(markdown)) and first[1].lower() == login:
        return True  # the usual request: no markup can have begun yet, so there is no need to render
    return f"@{login}" in markdown.lower() and login in _names_in(markdown, outside=ALL_BUT_OWN_PROSE)


def defuse(markdown: str, *, except_for: frozenset[str]) -> str:
    """Keep mentions of teams and of anyone else from notifying. The same name in code or an address is left alone."""
    if not (names := _names_in(markdown, outside=CODE_AND_LINKS) - {name.lower() for name in except_for}):
        return markdown
    starts = [found.start(2) for found in _ANY_SPELLING.finditer(markdown) if found[2].lower().rstrip("_") in names]
    # The parser tells no positions within a line, so each name is rendered with its position in front of it.
    numbered = _names_in(_inserted(markdown, {start: f"{start}x" for start in starts}), outside=CODE_AND_LINKS)
    live = {name.partition("x")[0] for name in numbered}
    defused = _inserted(markdown, {start: _BREAK for start in starts if str(start) in live})
    if names & _names_in(defused, outside=CODE_AND_LINKS):  # the numbers changed how the text is parsed
        return _inserted(markdown, dict.fromkeys(starts, _BREAK))
    return defused


def _inserted(text: str, insertions: dict[int, str]) -> str:
    return "".join(insertions.get(start, "") + text[start:end] for start, end in pairwise([0, *insertions, len(text)]))
