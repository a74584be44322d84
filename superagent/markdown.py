"""Parsing Markdown from outside, in time and memory in proportion to its length.

The parser is native, and linear but for two things, which this module takes away from it. It fills in the cells that a
table's rows leave out, and for each line it walks through all the lists and quotes that are open.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pyromark
from pyromark.event import Event

from superagent.config.text import storable

LONGEST_NESTING = 100  # in characters, of the markers that open lists and quotes on one line
FEW_CELLS = 2_000

_LINE_END = re.compile(r"\r\n?")
_MARKERS = re.compile(r"(?:[ \t]*+(?:>|(?:[-+*]|[0-9]{1,9}[.)])(?![^ \t\n])))*+")
_MANY_MARKERS = re.compile(rf"^(?=[-+*>0-9.) \t]{{{LONGEST_NESTING}}}){_MARKERS.pattern}", re.MULTILINE)
_QUOTE_OR_CODE = re.compile(r"[>\t]| {4}")
_BLANK_LINES = re.compile(r"\n(?:[ \t]*+\n)++")
_RULE_OF_A_TABLE = re.compile(r"^[^\w\n-]*+-[^\w\n]*+$", re.MULTILINE)
_FENCE = re.compile(rb"`+|~+")


@dataclass(frozen=True)
class FencedCode:
    line: int  # on which it opens, counted from 0
    fence: str
    info: str
    code: str


def to_html(markdown: str) -> str:
    """Returns HTML that is not sanitised."""
    text = _bounded(markdown)
    return pyromark.html(text, options=_options_for(text))


def events(markdown: str) -> Iterator[Event]:
    text = _bounded(markdown)
    return pyromark.events(text, options=_options_for(text))


def located_events(markdown: str) -> tuple[str, Iterator[tuple[Event, int, int]]]:
    """Returns the text as it is parsed, and its events, each with the characters at which it starts and ends."""
    text = _bounded(markdown)
    index = [at for at, each in enumerate(text) for _ in each.encode()] + [len(text)]
    parsed = pyromark.events_with_range(text, options=_options_for(text))
    return text, ((event, index[place["start"]], index[place["end"]]) for event, place in parsed)


def fenced_code(markdown: str) -> Iterator[FencedCode]:
    if "```" not in markdown and "~~~" not in markdown:
        return
    text = _bounded(markdown)
    source, line, counted = text.encode(), 0, 0
    parsed = pyromark.events_with_range(text, options=_options_for(text), merge_text=True)
    for event, place in parsed:
        match event:
            case {"Start": {"CodeBlock": {"Fenced": str(info)}}} if fence := _FENCE.search(source, place["start"]):
                line, counted = line + source.count(b"\n", counted, fence.start()), fence.start()
                match next(parsed)[0]:
                    case {"Text": str(code)}:
                        yield FencedCode(line, fence[0].decode(), info, code)
                    case _:
                        yield FencedCode(line, fence[0].decode(), info, "")


def _bounded(markdown: str) -> str:
    return _MANY_MARKERS.sub(_less_nested, _LINE_END.sub("\n", storable(markdown)))


def _less_nested(found: re.Match[str]) -> str:
    """Returns a line's first markers, and one in place of the others. What was a quote or code is at least a quote."""
    kept = _MARKERS.match(found[0], 0, LONGEST_NESTING)
    if not (others := found[0][kept.end() if kept else 0 :].lstrip(" \t")):
        return found[0]
    return found[0].removesuffix(others) + (">" if _QUOTE_OR_CODE.search(others) else "-")


def _options_for(text: str) -> pyromark.Options:
    """Tables are read as paragraphs if they could have more cells than the text has characters, as no full one does."""
    cells = sum(
        (rule.count("|") + 1) * passage.count("\n")
        for passage in _BLANK_LINES.split(text)
        if "|" in passage and (rule := max(_RULE_OF_A_TABLE.findall(passage), key=_pipes, default=""))
    )
    tables = pyromark.Options.ENABLE_TABLES if cells <= max(len(text), FEW_CELLS) else pyromark.Options(0)
    return pyromark.Options.ENABLE_STRIKETHROUGH | tables


def _pipes(line: str) -> int:
    return line.count("|")
