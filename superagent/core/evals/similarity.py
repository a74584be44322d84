"""Ranking texts by the words that they share. This only suggests likely duplicates, and decides nothing."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise
from typing import TypeVar

from superagent.config.text import folded

K = TypeVar("K", bound=Hashable)

LEAST_SIMILARITY = 0.12
# "export", "exports" and "exporting" start alike, which is all the stemming that a suggestion needs.
STEM_LETTERS = 5

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_NOISE = re.compile(r"https?://[!-~]+|(?<![a-z0-9])@[a-z0-9_-]+")
_WORD = re.compile(rf"[^\W_{_CJK}]{{2,}}")
_RUN = re.compile(rf"[{_CJK}]{{2,}}")
# Words that any request may hold. Frequency alone cannot find them, as there may be only one Ticket to count in.
_FILLER = """about after again all also am an and any are as at be been before bug but by can cannot could did do does
    doesn don fix fixed fixes for from get gets had has have help here how if in instead into is isn issue it its
    just ll look make me my need needs no not now of on one only or our out please problem re say says see should so
    some still take than thanks that the their them then there these they this to too up us ve was we were what when
    where which while who why will with would you your"""
_FILLER_WORDS = frozenset(_FILLER.split())
_CHINESE_FILLER = re.compile(
    "帮忙|帮我|麻烦|修复|问题|一下|这个|那个|一个|我们|你们|可以|应该|什么|时候|谢谢|看看|[请的了吗吧呢啊是把和在也都就]"
)

Terms = tuple[frozenset[str], frozenset[str]]


def most_similar(queries: Sequence[str], texts: Mapping[K, str]) -> list[K]:
    """Returns the keys of the texts that resemble any query, closest first by the cosine of their terms' weights."""
    asked, known = [_terms(query) for query in queries], {key: _terms(text) for key, text in texts.items()}
    counts = Counter(term for terms in known.values() for part in terms for term in part)

    def weight(terms: frozenset[str]) -> float:
        return sum(math.log(1 + len(known) / (counts[term] or 1)) for term in terms)

    # Each script is compared by itself, so a name or an error that a Chinese text quotes can find an English one.
    parts = [(script, part, weight(part)) for terms in asked for script, part in enumerate(terms) if part]
    scores: dict[K, float] = {}
    for key, terms in known.items():
        for script, part, size in parts:
            if shared := part & terms[script]:
                scores[key] = max(scores.get(key, 0), weight(shared) / math.sqrt(size * weight(terms[script])))
    return sorted((key for key in scores if scores[key] >= LEAST_SIMILARITY), key=lambda key: -scores[key])


def _terms(text: str) -> Terms:
    """Returns the text's word stems, and its pairs of characters in scripts that do not mark where a word ends."""
    plain = _NOISE.sub(" ", folded(text))
    words = (_stem(word) for word in _WORD.findall(plain) if word not in _FILLER_WORDS)
    pairs = (left + right for run in _RUN.findall(_CHINESE_FILLER.sub(" ", plain)) for left, right in pairwise(run))
    return frozenset(words), frozenset(pairs)


def _stem(word: str) -> str:
    return word.removesuffix("s")[:STEM_LETTERS] if word.isalpha() else word
