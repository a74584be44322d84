"""Filters for what came from outside."""

from django import template

from panel.display import markdown

register = template.Library()
register.filter("markdown", markdown.render)


@register.filter
def web_address(url: str) -> str:
    """Escaping does not disarm a `javascript:` link."""
    return url if url.startswith(("https://", "http://")) else "#"
