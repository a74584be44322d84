"""The one-time key of a form. This library's `{% csrf_token %}` adds it, so that no form can be without one."""

import secrets

from django import template
from django.http import QueryDict
from django.template.defaulttags import CsrfTokenNode
from django.utils.html import format_html

FIELD = "form_key"

register = template.Library()


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    token = CsrfTokenNode().render(context)
    if not (person := getattr(context.get("user"), "pk", None)):
        return token
    return format_html('{}<input type="hidden" name="{}" value="{}-{}">', token, FIELD, person, secrets.token_hex(16))


def is_anothers(fields: QueryDict, person: object) -> bool:
    """Whether the form was shown to someone other than the person with this id."""
    return FIELD in fields and not str(fields[FIELD]).startswith(f"{person}-")
