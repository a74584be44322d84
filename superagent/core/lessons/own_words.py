"""Telling the words that a message's author says from those that they only show, quote or hide.

Every text here has the message's length, so a position means the same in all of them.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from superagent import markdown

GAP = "\0"  # stands for each character that is not the author's. Outside text never holds one.
Span = tuple[int, int]

_NOT_SAID = {"BlockQuote", "CodeBlock", "HtmlBlock", "Image", "Strikethrough"}
_PLAIN_TAG = re.compile(r"</?\w+ ?/?>")
_PLAIN_END_OF_LINK = re.compile(r"[*_]*+(?:\](?:\(\S*\)|\[\S*\])?|>)")
_PUNCTUATION_OF_MARKDOWN = re.compile(r"[\s*_#+|:=.)\\\[<0-9-]*+")
_ENCLOSING = "blockquote|q|pre|code|samp|tt|details|template|textarea|script|style|del|s|strike"
_SHOWN_AS_TEXT = {"textarea", "script", "style"}  # by GitHub, so one that is never closed is only a word
# A pasted screenshot. As HTML it would start a block, which takes the lines below it.
_SCREENSHOT = re.compile(r"^<img [^<>\[\]`\n]{4,2000}+>(?=[ \t]*+\r?$)", re.MULTILINE)
_COMMENT_OR_TAG = re.compile(rf"<!--.*?(?:-->|\Z)|<(/?)({_ENCLOSING})(?![^\s/>])[^<>]*+>?", re.DOTALL | re.IGNORECASE)
# What a mail program writes above the message that is answered or forwarded, if that is not set apart.
_START_OF_ANOTHER_MESSAGE = re.compile(
    r"^[ \t*]{0,8}(?:"
    r"(?:(?:On|Am|Le|El) [^\n]{1,200}\n?[^\n]{0,200}?(?:wrote|schrieb[^\n:]{0,100}|a écrit|escribió)"
    r"|[^\n]{0,200}写道) ?[:：][ \t]*+$(?!\s*+[>\x01])"
    r"|(?:[-—_=]{2,40}+|[\[【]) {0,8}(?:original (?:message|e?-?mail)|forwarded|原始(?:邮件|消息)|转发|回复的)"
    r"|(?:begin )?forwarded (?:message\b|from\b[^\n.]{0,100}+$|from\b[^\n:]{0,100}+:)"
    r"|(?:From|发件人)\*{0,2}[:：][^\n]{1,300}\n"
    r"[ \t*]{0,8}(?:Sent|Date|To|Subject|发送时间|日期|收件人|主题)\*{0,2}[:：]"
    r")",
    re.MULTILINE | re.IGNORECASE,
)
_CLOSERS = {'"': '"”', "＂": "＂", "“": '”"', "„": "“”", "«": "»", "「": "」", "『": "』", "｢": "｣"}
_MARK = re.compile("[" + "".join(_CLOSERS) + "".join(_CLOSERS.values()) + "]")
_IN_SINGLE_MARKS = re.compile(
    r"(?:‘|(?<![A-Za-z0-9'\x01])')(?=\S)(?![0-9]0s\b)"
    r"(?:[^'‘’\n]|\n(?!\n)|(?<=[A-Za-z])['’](?=[A-Za-z]))++['’](?![A-Za-z0-9])"
)
_CODE = "\x01"


@dataclass(frozen=True)
class OwnWords:
    text: str  # the message's source, with GAP for all that its author does not say
    quoted: list[Span]  # the passages in quotation marks, with the marks
    code: list[Span]  # the inline code


def of(message: str) -> OwnWords:
    said, markup, code = _read_markdown(message)
    for start, end in _enclosed(markup):
        said[start:end] = _blanked("".join(said[start:end]))
    prose = "".join(_CODE if kind == _CODE else each for each, kind in zip(said, markup, strict=True))
    single = (found.span() for found in _IN_SINGLE_MARKS.finditer(prose))
    return OwnWords("".join(said), _merged([*_in_double_marks(prose), *single]), code)


def _read_markdown(message: str) -> tuple[list[str], str, list[Span]]:
    """Returns the characters that are said, the source with its code masked, and the places of the inline code."""
    source, events = markdown.located_events(_SCREENSHOT.sub(_as_markdown_image, message))
    said, markup = [GAP] * len(source), list(source)
    code: list[Span] = []
    done = 0

    def take(start: int, end: int, *, is_said: bool) -> None:
        """The parser reports neither Markdown's own punctuation nor a link's definition, which no reader sees."""
        nonlocal done
        between = source[done:start]
        said[done:start] = between if _PUNCTUATION_OF_MARKDOWN.fullmatch(between) else _blanked(between)
        said[start:end] = source[start:end] if is_said else _blanked(source[start:end])
        done = end

    for event, start, end in events:
        name = _name_of(event)
        if name in {"Code", "CodeBlock"}:
            markup[start:end] = _CODE * (end - start)
        match event:
            case {"End": "Link"} if end > done:
                take(done, end, is_said=bool(_PLAIN_END_OF_LINK.fullmatch(source, done, end)))
            case _ if start < done:
                continue
            case _ if name in _NOT_SAID:
                take(start, end, is_said=False)
            case {"Code": _}:
                take(start, end, is_said=True)
                code.append((start, end))
            case {"Text": _}:
                take(start, end, is_said=True)
            case {"InlineHtml": _}:
                take(start, end, is_said=bool(_PLAIN_TAG.fullmatch(source, start, end)))
    take(len(source), len(source), is_said=False)
    return said, "".join(markup), code


def _as_markdown_image(tag: re.Match[str]) -> str:
    return "![".ljust(len(tag[0]) - 3, "x") + "]()"


def _name_of(event: object) -> str:
    """Returns the name of the element that starts, or else of the event."""
    match event:
        case {"Start": tag}:
            return _name_of(tag)
        case dict():
            return str(next(iter(event)))
    return str(event)


def _blanked(text: str) -> str:
    return re.sub(r"[^\n]", GAP, text)


def _enclosed(markup: str) -> Iterator[Span]:
    """Yields what HTML or a mail's header sets apart. What is never closed takes the rest, as in a browser."""
    depths, start = Counter[str](), 0
    tags = [(found, (found[2] or "").lower()) for found in _COMMENT_OR_TAG.finditer(markup)]
    only_words = _SHOWN_AS_TEXT - {name for found, name in tags if found[1]}
    for found, name in tags:
        if name in only_words:
            continue
        if not depths.total():
            start = found.start()
        if name:
            depths[name] = max(depths[name] + (-1 if found[1] else 1), 0)
        if not depths.total():
            yield start, found.end()
    if depths.total():
        yield start, len(markup)
    if header := _START_OF_ANOTHER_MESSAGE.search(markup):
        yield header.start(), len(markup)


def _in_double_marks(prose: str) -> Iterator[Span]:
    """Yields the outermost passages. One that is never closed takes the rest."""
    awaited: list[str] = []
    start = 0
    for found in _MARK.finditer(prose):
        mark, at = found[0], found.start()
        before, after = prose[at - 1 : at], prose[at + 1 : at + 2]
        opens_another = mark == '"' and before.isspace() and after.isalnum()
        if awaited and mark in awaited[-1] and not opens_another:
            awaited.pop()
            if not awaited:
                yield start, at + 1
        elif mark in _CLOSERS and not (mark == '"' and before.isdigit()):  # after a digit it means inches
            start = start if awaited else at
            awaited.append(_CLOSERS[mark])
    if awaited:
        yield start, len(prose)


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
