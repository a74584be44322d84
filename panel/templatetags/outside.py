"""Filters that make text and links from outside safe to show."""

from django import template

from panel.display import markdown

register = template.Library()
register.filter("markdown", markdown.render)


@register.filter
def web_address(url: str) -> str:
    """Returns the URL only if it is http or https, since escaping does not disarm a `javascript:` link."""
    return url if url.startswith(("https://", "http://")) else "#"
