"""The tag that fills a box with what was typed into it before the session ended."""

from django import template

from panel.submissions import unsent

register = template.Library()


@register.simple_tag(takes_context=True)
def unsent_text(context: template.Context, action: str) -> str:
    return unsent.take_initial(context["request"], action).get("text", "")
