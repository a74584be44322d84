from django import template

from superagent.ops.setup import first_run

register = template.Library()


@register.inclusion_tag("admin/_offer.html", takes_context=True)
def offer_checklist(context: template.Context) -> dict[str, bool]:
    return {"is_offered": bool(context.get("can_administer")) and first_run.is_offered()}
