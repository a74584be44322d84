"""Filters that make text and links from outside safe to show."""

from django import template
from django.template.defaultfilters import stringfilter

from panel.display import markdown
from superagent.config.text import shorten

register = template.Library()
register.filter("markdown", markdown.render)


@register.filter
@stringfilter
def shortened(text: str, limit: int) -> str:
    """Django's `truncatechars` normalises the whole text first, which takes seconds for a run of combining marks."""
    return shorten(text, limit)


@register.filter
def web_address(url: str) -> str:
    """Returns the URL only if it is http or https, since escaping does not disarm a `javascript:` link."""
    return url if url.startswith(("https://", "http://")) else "#"
