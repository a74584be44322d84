"""Finding a quotation among a message's own words, with the whole sentences around it."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from itertools import accumulate, islice

from policy.assessment import bare, plain, quotes
from superagent.config.text import first, folded, last
from superagent.core.lessons import own_words
from superagent.core.lessons.own_words import GAP, OwnWords, Span

FEWEST_WORDS = 3
FEWEST_WORDS_OF_A_SENTENCE = 2  # as in "No semicolons."
LONGEST_TERM = 3  # in words. More than that within quotation marks may be someone else's saying.
MOST_AROUND = 300  # characters on each side of the quotation
MOST_PLACES = 20

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # in these scripts, two characters count as a word
_LETTER = rf"[^\W{_UNSPACED}]"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|{_LETTER}++(?:['’./-]{_LETTER}++)*+")
_MENTION = re.compile(r"@[A-Za-z0-9_-]++")
_INSIDE_A_WORD = re.compile(rf"(?<={_LETTER})['’]?{_LETTER}|(?<={_LETTER}['’]){_LETTER}")
_ITEM = r"[ \t]{0,12}(?:[-+*]|[0-9]{1,3}[.)])[ \t]"
_END_OF_SENTENCE = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)(?<!\bcf)(?<!\.)(?<!^[0-9])[.!?][)*_]{0,3}(?=\s|\Z)|[。！？]"
    rf"|(?<![:：\n])\n(?=\n|{_ITEM})",
    re.MULTILINE,
)
_LEAD_IN = re.compile(rf"^(?!{_ITEM})([^\n]*[:：])[ \t]*+\n(?:(?:{_ITEM}|[ \t])[^\n]*+\n?|\n)*+\Z", re.MULTILINE)
# A model may copy a message as it is shown, without the marks of emphasis and code, or with plainer quotation marks.
_AS_SHOWN = str.maketrans("‘’“”", "''\"\"", "*`")
_SOMEONE_SAYS = re.compile(
    r"(?:\b(?:says|said|saying|writes|wrote|claims|claimed|suggests|suggested)(?: that)?|说|写道|写着)[\s:：,，]*+\Z",
    re.IGNORECASE,
)
_GAPS = re.compile(rf"{GAP}[\s{GAP}]*+")


class Flaw(Enum):
    """Why a message does not bear a quotation out."""

    ABSENT = auto()
    NOT_THEIR_OWN = auto()
    TOO_SHORT = auto()


@dataclass(frozen=True)
class Quotation:
    text: str  # as the message spells it
    sentence: str


def find(quotation: str, message: str) -> Quotation | Flaw:
    """Look for the quotation in one unbroken place, ignoring case, white space, width and marks of emphasis."""
    quotation = quotation.translate(_AS_SHOWN)
    if GAP in quotation or not quotes(quotation, message.translate(_AS_SHOWN)):
        return Flaw.ABSENT
    own, flaw = own_words.of(message), Flaw.NOT_THEIR_OWN
    for place in islice(_places(quotation, own.text), MOST_PLACES):
        start, end = _widened(place, own)
        prose, terms = _parts(start, end, own)
        if GAP in own.text[start:end] or not prose or _reports_a_saying(start, end, own):
            continue
        if prose + terms >= FEWEST_WORDS_OF_A_SENTENCE:
            found = Quotation(own.text[start:end].strip(), _sentence(start, end, own))
            if prose + terms >= FEWEST_WORDS or gist(found.text) == gist(found.sentence):
                return found
        flaw = Flaw.TOO_SHORT
    return flaw


def gist(text: str) -> str:
    """Returns the words alone, without mentions, a list's marker, or any difference that `find` ignores."""
    return bare(re.sub(rf"\A{_ITEM}", "", _MENTION.sub(" ", text)).translate(_AS_SHOWN).rstrip("!！"))


def _reports_a_saying(start: int, end: int, own: OwnWords) -> bool:
    """A few words around someone else's saying do not make it the author's."""
    sayings = (at for at, closes in own.quoted if start <= at < end and not _is_term(own.text[at:closes]))
    return any(_SOMEONE_SAYS.search(own.text, max(at - 30, 0), at) for at in sayings)


def _places(quotation: str, text: str) -> Iterator[Span]:
    letters, pieces, after_space = list(_letters(text)), [], True
    fold = cache(lambda letter: re.sub(r"\s+", " ", folded(letter.translate(_AS_SHOWN))))
    for start, end in letters:
        piece = fold(text[start:end])
        pieces.append(piece.lstrip(" ") if after_space else piece)
        after_space = piece.endswith(" ") if piece else after_space
    searched, ends = "".join(pieces), list(accumulate(map(len, pieces)))
    for words in dict.fromkeys([plain(quotation), bare(quotation)]):
        at = -1
        while (at := searched.find(words, at + 1)) >= 0:
            yield letters[bisect(ends, at)][0], letters[bisect(ends, at + len(words) - 1)][1]


def _letters(text: str) -> Iterator[Span]:
    """Yields each character together with its accents, as they are folded into one."""
    start = 0
    for at, each in enumerate(text):
        if at and not (unicodedata.combining(each) or each in "\uff9e\uff9f"):
            yield start, at
            start = at
    yield start, len(text)


def _widened(place: Span, own: OwnWords) -> Span:
    """Returns the place with all of each word, piece of code and quoted passage that it has a part of."""
    start, end = place
    while _INSIDE_A_WORD.match(own.text, start) and place[0] - start < MOST_AROUND:
        start -= 1
    while _INSIDE_A_WORD.match(own.text, end) and end - place[1] < MOST_AROUND:
        end += 1
    for opens, closes in (*own.code, *own.quoted):
        if opens < end and start < closes:
            start, end = min(start, opens), max(end, closes)
    if "*" in own.text[start:end]:  # emphasis that begins or ends at its edge
        start, end = len(own.text[:start].rstrip("*")), len(own.text) - len(own.text[end:].lstrip("*"))
    return start, end


def _parts(start: int, end: int, own: OwnWords) -> tuple[int, int]:
    """Returns how many words of plain prose the place has, and how many terms in code or quotation marks."""
    prose, terms = list(own.text[start:end]), 0
    for spans in (own.quoted, own.code):
        for opens, closes in spans:
            if start <= opens and closes <= end and prose[opens - start] != GAP:
                prose[opens - start : closes - start] = GAP * (closes - opens)
                terms += spans is own.code or _is_term(own.text[opens:closes])
    return len(_WORD.findall(_MENTION.sub(" ", "".join(prose)))), terms


def _is_term(quoted: str) -> bool:
    return len(_WORD.findall(quoted)) <= LONGEST_TERM


def _sentence(start: int, end: int, own: OwnWords) -> str:
    """Returns the sentences around a place, since a part can say the opposite of the whole."""
    shown, prose = list(own.text), list(own.text)
    for opens, closes in (*own.quoted, *own.code):
        prose[opens:closes] = "x" * (closes - opens)
    for opens, closes in own.quoted:
        if not (start <= opens < end or _is_term(own.text[opens:closes])):
            shown[opens:closes] = GAP * (closes - opens)
    ends = [found.end() for found in _END_OF_SENTENCE.finditer("".join(prose))]
    begins = max((each for each in ends if each <= start), default=0)
    stops = min((each for each in ends if each >= end), default=len(shown))
    before, after = _tidy("".join(shown[begins:start])).lstrip(), _tidy("".join(shown[end:stops])).rstrip()
    # "Never do these:" belongs to each item of its list.
    is_item = re.match(_ITEM, own.text[own.text.rfind("\n", 0, start) + 1 :])
    earlier = last("".join(shown[:begins]), 10 * MOST_AROUND)
    if is_item and (lead_in := _LEAD_IN.search(earlier)):
        before = f"{_tidy(lead_in[1])} … {before}"
    if len(before) > MOST_AROUND:
        before = f"…{last(before, MOST_AROUND)}"
    if len(after) > MOST_AROUND:
        after = f"{first(after, MOST_AROUND)}…"
    return " ".join(f"{before.removeprefix('… ')}{own.text[start:end]}{after}".split())


def _tidy(text: str) -> str:
    return _GAPS.sub("… ", text)
