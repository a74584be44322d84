"""Translates the host's own sentences where they are stored as English text.

A Report holds the very words that were posted, and earlier versions stored every reason as words.
"""

import re
from dataclasses import dataclass
from functools import cache

from django.utils.translation import gettext

from panel.display.known_sentences import NO_LONGER_WRITTEN, OF_THE_SOURCES, PHRASES
from superagent.config.causes import all_sentences
from superagent.core.tickets.speech import wording

LONGEST_PARAMETER = 2000
_PLACEHOLDER = re.compile(r"\{(\w+)[^}]*\}")
_SPACE = re.compile(r"\s*")


@dataclass(frozen=True)
class _Sentence:
    english: str
    pattern: re.Pattern[str]

    def translated(self, found: re.Match[str]) -> str:
        return _PLACEHOLDER.sub(lambda gap: _phrase(found[gap[1]]), gettext(self.english))


def translated(text: str) -> str:
    """Translates the host's sentences with which the text begins. The rest is someone else's, and stays as it is."""
    done, at = "", 0
    while first := _sentence_at(text, at):
        sentence, found = first
        words, gap = sentence.translated(found), text[found.end() : _after_space(text, found.end())]
        done += words + ("" if gap == " " and words.endswith(("。", "：")) else gap)
        at = found.end() + len(gap)
    return done + text[at:]


def _after_space(text: str, at: int) -> int:
    return found.end() if (found := _SPACE.match(text, at)) else at


def _sentence_at(text: str, at: int) -> tuple[_Sentence, re.Match[str]] | None:
    return next(((each, found) for each in _sentences() if (found := each.pattern.match(text, at))), None)


def _phrase(text: str) -> str:
    return next((each.translated(found) for each in _phrases() if (found := each.pattern.fullmatch(text))), text)


@cache
def _sentences() -> list[_Sentence]:
    """The longest come first, as one may begin with another. Those that begin with a gap would swallow others."""
    posted = [value for name, value in vars(wording).items() if name.isupper() and isinstance(value, str)]
    every = {*posted, *all_sentences().values(), *NO_LONGER_WRITTEN, *OF_THE_SOURCES}
    ordered = sorted(every, key=lambda each: (each.startswith("{"), -_own_length(each), each))
    return [_compiled(each) for each in ordered if _is_unmistakable(each)]


def _is_unmistakable(english: str) -> bool:
    """Anyone may have written a sentence that is mostly gaps, such as "{login} reaches {repository}."."""
    return _own_length(english) >= (40 if english.startswith("{") else 12)


def _own_length(english: str) -> int:
    return len(_PLACEHOLDER.sub("", english))


@cache
def _phrases() -> list[_Sentence]:
    return [_compiled(str(each)) for each in PHRASES]


def _compiled(english: str) -> _Sentence:
    """Each gap ends where the words after it first occur. Its group is atomic, so no text makes a match slow."""
    start, *rest = _PLACEHOLDER.split(english)
    pattern, seen = re.escape(start), set()
    for index, (name, words) in enumerate(zip(rest[::2], rest[1::2], strict=True), start=1):
        gap = f"(?P={name})" if name in seen else f"(?P<{name}>.{{0,{LONGEST_PARAMETER}}}?)"
        end = "" if index * 2 < len(rest) else r"(?!\S)" if words else r"\Z"
        pattern += f"(?>{gap}{re.escape(words)}{end})"
        seen.add(name)
    return _Sentence(english, re.compile(pattern + r"(?!\S)", re.DOTALL if start else 0))
