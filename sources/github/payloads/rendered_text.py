"""The words that a reader sees of a Markdown text, without those inside certain elements.

Each pattern here takes the rest of the text if its end never comes, as a browser does. So no character is read twice.
"""

import html
import re
from collections import Counter

from superagent import markdown

_END_OF_TAG = r"""(?![^\s/>])(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?)?+)*+>?"""
_TRACKED = "a|blockquote|code|details|kbd|pre|q|samp|template|tt"
_OTHER_MARKUP = (
    r"!--(?:-?>|.*?(?:--!?>|\Z))"
    rf"|script{_END_OF_TAG}.*?(?:(?=</script[\s/>])|\Z)|style{_END_OF_TAG}.*?(?:(?=</style[\s/>])|\Z)"
    rf"|/?[a-z][^\s/>]*+{_END_OF_TAG}|[!?/][^>]*+>?"
)
# Splitting gives the text, then for each piece of markup its slash and its name if it is tracked, then more text.
_MARKUP = re.compile(
    rf"<(?:(/?)({_TRACKED}){_END_OF_TAG}(?<!/>)|{_OTHER_MARKUP})", re.ASCII | re.DOTALL | re.IGNORECASE
)
_DECIMAL_REFERENCE = re.compile(r"&#0*([0-9]{1,8})[0-9]*")
_URL = re.compile(r"(?:https?://|www\.)[!-~]+", re.IGNORECASE)

CODE = frozenset({"code", "pre"})
CODE_AND_LINKS = CODE | {"a"}
ALL_BUT_OWN_PROSE = frozenset(_TRACKED.split("|"))


def text_outside(elements: frozenset[str], source: str) -> str:
    """Returns the text outside these elements, with a space for each tag and each address."""
    first, *rest = _MARKUP.split(markdown.to_html(source))
    pieces, depths, depth = [first], Counter[str](), 0
    for slash, name, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        if name and (name := name.lower()) in elements and (not slash or depths[name]):
            step = -1 if slash else 1
            depths[name] += step
            depth += step
        if not depth:
            pieces.append(text)
    # Unescaping raises on a reference of thousands of digits. Eight are past every character already.
    return _URL.sub(" ", html.unescape(_DECIMAL_REFERENCE.sub(r"&#\1", " ".join(pieces))))
