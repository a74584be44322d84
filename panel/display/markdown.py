"""Markdown from outside, as HTML that runs nothing, loads nothing and cannot pass for a part of the panel."""

from functools import lru_cache

import nh3
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

# Longer text is shown plain: parsing it could hold up a page.
LONGEST_PARSED = 10_000

# Without their rules, an image is a link to it, and HTML and link definitions stay text: nothing hides.
_parser = MarkdownIt("js-default", {"breaks": True, "maxNesting": 20}).disable(["image", "reference"])
_INLINE = {"a", "br", "code", "em", "s", "strong"}
_BLOCKS = {"blockquote", "hr", "li", "ol", "p", "pre", "ul", "table", "thead", "tbody", "tr", "th", "td"}
_cleaner = nh3.Cleaner(
    tags=_INLINE | _BLOCKS,
    attributes={"a": {"href"}, "ol": {"start"}},
    allowed_classes={"p": {"title"}},
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    link_rel="nofollow noopener noreferrer",
)


def render(text: str) -> SafeString:
    return _parsed(text) if len(text) <= LONGEST_PARSED else format_html('<p class="words">{}</p>', text)


@lru_cache(maxsize=512)  # a page that refreshes itself shows the same text again and again
def _parsed(text: str) -> SafeString:
    tokens = _parser.parse(text)
    for token in tokens:
        if token.type.startswith("heading_"):  # the page's outline is the panel's own
            token.tag = "p"
            token.attrs = {"class": "title"} if token.nesting > 0 else {}
    return mark_safe(_cleaner.clean(_parser.renderer.render(tokens, _parser.options, {})))
