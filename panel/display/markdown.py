"""Markdown from outside, as HTML that runs nothing, loads nothing and cannot pass for a part of the panel."""

import re
from urllib.parse import quote

import nh3
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from superagent import markdown

# A text that is longer, or has more tags, is shown plain: a page may have a hundred of them.
LONGEST_PARSED = 10_000
MOST_TAGS = 3_000

# With this non-character inside their syntax, an image is a link to it, and HTML and link definitions stay text.
_BREAK = "\ufdd0"
_COULD_HIDE = re.compile(r"(?<=<)(?=[A-Za-z/!?])(?!https?:|mailto:|[\w.+-]++@)|(?<=!)(?=\[)|(?<=\])(?=:)")
_HEADING = re.compile(r"<(/?)h[1-6]>")
_BLOCKS = {"blockquote", "hr", "li", "ol", "p", "pre", "ul", "table", "thead", "tbody", "tr", "th", "td"}
_INLINE = {"a", "br", "code", "del", "em", "strong"}
_BLOCK_TAG = rf"</?(?:{'|'.join(sorted(_BLOCKS - {'pre'}))})\b[^>]*+>"
_LINE_BREAK = re.compile(rf"(\n?<pre>.*?</pre>\n?|\n?{_BLOCK_TAG}\n?|<br />\n)|\n", re.DOTALL)
_cleaner = nh3.Cleaner(
    tags=_INLINE | _BLOCKS,
    attributes={"a": {"href"}, "ol": {"start"}},
    allowed_classes={"p": {"title"}},
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    link_rel="nofollow noopener noreferrer",
)


def render(text: str) -> SafeString:
    return _parsed(text) if len(text) <= LONGEST_PARSED else _plain(text)


def _plain(text: str) -> SafeString:
    return format_html('<p class="words">{}</p>', text)


def _parsed(text: str) -> SafeString:
    html = markdown.to_html(_COULD_HIDE.sub(_BREAK, text)).replace(_BREAK, "").replace(quote(_BREAK), "")
    if html.count("<") + html.count("\n") > MOST_TAGS:
        return _plain(text)
    # The page's outline is the panel's own, and a line ends where its author ended it.
    html = _HEADING.sub(lambda tag: "</p>" if tag[1] else '<p class="title">', html)
    return mark_safe(_cleaner.clean(_LINE_BREAK.sub(lambda found: found[1] or "<br>\n", html)))
