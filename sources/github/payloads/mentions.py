"""Mentions in Markdown, found as a reader would see them: in the rendered text."""

import re
from collections import Counter
from html.parser import HTMLParser
from itertools import pairwise

from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_URL = re.compile(r"(?:https?://|www\.)[!-~]+", re.IGNORECASE)
_NAME = r"[a-z0-9][\w-]*+(?:/[\w-]++)?+"
_MENTION = re.compile(rf"(?<![\w/])@({_NAME})(?!\.\w)", re.ASCII | re.IGNORECASE)
_FIRST_WORD = re.compile(r"@([A-Za-z0-9][A-Za-z0-9-]*+) ")
_ANY_SPELLING = re.compile(rf"(@|&commat;|&#0*64;|&#x0*40;)({_NAME})", re.ASCII | re.IGNORECASE)
_DECIMAL_REFERENCE = re.compile(r"&#0*([0-9]{1,8})[0-9]*")
_BREAK = "\u200b"  # a space of no width

_CODE = frozenset({"code", "pre"})
_NEVER_NOTIFIES = _CODE | {"a"}
_NOT_OWN_PROSE = _NEVER_NOTIFIES | {"blockquote", "q", "details", "kbd", "samp", "tt", "script", "style", "template"}


class _TextOutside(HTMLParser):
    def __init__(self, tags: frozenset[str]) -> None:
        super().__init__()
        self._tags = tags
        self._open: Counter[str] = Counter()
        self.pieces: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in self._tags:
            self._open[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        if self._open[tag]:
            self._open[tag] -= 1

    def handle_data(self, data: str) -> None:
        if not self._open.total():
            self.pieces.append(data)

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        # The base class raises on a stray `<![`, which browsers take for a comment.
        return self.parse_bogus_comment(i)


def _text(markdown: str, *, outside: frozenset[str]) -> str:
    parser = _TextOutside(outside)
    # The parser raises on a reference of thousands of digits. Eight are past every character already.
    html = _DECIMAL_REFERENCE.sub(r"&#\1", _MARKDOWN.render(markdown))
    # The parser is never closed: that would turn an unfinished comment, which readers do not see, into text.
    parser.feed(html + "<br>")
    return _URL.sub(" ", " ".join(parser.pieces))


def _names_in(markdown: str, *, outside: frozenset[str]) -> set[str]:
    return {name.lower() for name in _MENTION.findall(_text(markdown, outside=outside))}


def text_outside_code(markdown: str) -> str:
    return _text(markdown, outside=_CODE)


def without_mention(markdown: str, login: str) -> str:
    if "@" not in markdown:
        return markdown
    return re.sub(rf"@{re.escape(login)}(\[bot\])?(?![\w-])", " ", markdown, flags=re.ASCII | re.IGNORECASE)


def mentions(markdown: str, login: str) -> bool:
    """Returns whether the author's own prose mentions the login: not a quote, code, a link or hidden markup."""
    login = login.lower()
    if (first := _FIRST_WORD.match(markdown)) and first[1].lower() == login:
        return True  # the usual request: no markup can have begun yet, so there is no need to render
    return f"@{login}" in markdown.lower() and login in _names_in(markdown, outside=_NOT_OWN_PROSE)


def defuse(markdown: str, *, except_for: frozenset[str]) -> str:
    """Keep mentions of teams and of anyone else from notifying. The same name in code or an address is left alone."""
    if not (names := _names_in(markdown, outside=_NEVER_NOTIFIES) - {name.lower() for name in except_for}):
        return markdown
    starts = [found.start(2) for found in _ANY_SPELLING.finditer(markdown) if found[2].lower().rstrip("_") in names]
    # The parser tells no positions within a line, so each name is rendered with its position in front of it.
    numbered = _names_in(_inserted(markdown, {start: f"{start}x" for start in starts}), outside=_NEVER_NOTIFIES)
    live = {name.partition("x")[0] for name in numbered}
    defused = _inserted(markdown, {start: _BREAK for start in starts if str(start) in live})
    if names & _names_in(defused, outside=_NEVER_NOTIFIES):  # the numbers changed how the text is parsed
        return _inserted(markdown, dict.fromkeys(starts, _BREAK))
    return defused


def _inserted(text: str, insertions: dict[int, str]) -> str:
    return "".join(insertions.get(start, "") + text[start:end] for start, end in pairwise([0, *insertions, len(text)]))
