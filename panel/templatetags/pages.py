"""The tags and filters of the panel's pages: the header's links, the checklist's offer, icons, badges and times."""

from datetime import datetime, timedelta
from typing import Any

from django import template
from django.http import HttpRequest
from django.templatetags.static import static
from django.urls import reverse
from django.utils import formats, timezone
from django.utils.html import format_html
from django.utils.timesince import TIME_STRINGS, timesince
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext_lazy

from executor.environment.setup import commands
from executor.setup_plan import CommandResult
from panel.admin.setting_urls import url_of
from panel.display import amounts, badges, labels, setting_values, stored_text
from panel.why_ignored import reasons
from policy import versions
from policy.schema import Policy
from superagent.ops.setup import first_run

# The header's links: the name of each route, and its label.
SECTIONS = {
    "overview": gettext_lazy("Overview"),
    "tickets": gettext_lazy("Tickets"),
    "threads": gettext_lazy("Threads"),
    "decisions": gettext_lazy("Decisions"),
    "sources": gettext_lazy("Sources"),
}
# "day" is translated anew, as Django's Chinese for it is the word for a date, not for a length of time.
UNITS: dict[str, Any] = {**TIME_STRINGS, "day": ngettext_lazy("%(num)d day", "%(num)d days", "num")}

register = template.Library()
register.filter("money", amounts.money)
register.filter("in_words", reasons.in_words)
register.filter("setting_url", url_of)
register.filter("reasons_in_words", reasons.codes_in_words)
register.filter("worded", stored_text.worded)
register.filter("summary_of", stored_text.summary_of)
register.filter("words_of", stored_text.words_of)
register.filter("question_of", stored_text.question_of)
register.filter("event_label", labels.of_event)
register.filter("tool_label", labels.of_tool)
register.filter("named", setting_values.named)


@register.simple_tag
def sections(request: HttpRequest) -> list[tuple[str, object, bool]]:
    """Returns the header's links, each with its address, its label, and whether this page is in its section."""
    urls = {reverse(name): label for name, label in SECTIONS.items()}
    current = max((url for url in urls if request.path.startswith(url) and url != "/"), key=len, default=request.path)
    return [(url, label, url == current) for url, label in urls.items()]


@register.inclusion_tag("admin/_offer.html", takes_context=True)
def offer_checklist(context: template.Context) -> dict[str, bool]:
    return {"is_offered": bool(context.get("can_administer")) and first_run.is_offered()}


@register.simple_tag(takes_context=True)
def rule_names(context: template.RequestContext, ids: str | list[str]) -> str:
    """Returns the names of one rule or of several. A page reads the Policy once, however many rows it has."""
    kept = vars(context.request)
    if "policy_for_rule_names" not in kept:
        kept["policy_for_rule_names"] = version.policy if (version := versions.latest()) else Policy()
    return labels.of_rules([ids] if isinstance(ids, str) else ids, kept["policy_for_rule_names"])


@register.simple_tag
def icon(name: str) -> str:
    sprite = static("panel/icons.svg")
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name)


@register.simple_tag
def badge(kind: str, value: str) -> str:
    label, tone = badges.badge(kind, value)
    return format_html('<span class="badge {}">{}</span>', tone, label)


@register.filter
def as_typed(result: CommandResult) -> str:
    return commands.as_typed(result.directory, result.command)


@register.filter
def ago(at: datetime) -> str:
    age = timezone.now() - at
    if age < timedelta(minutes=1):
        words = _("just now")
    elif age < timedelta(days=7):
        words = _("%(span)s ago") % {"span": timesince(at, depth=1, time_strings=UNITS)}
    else:
        words = formats.date_format(at)
    return format_html('<time datetime="{}" title="{} UTC">{}</time>', at.isoformat(), f"{at:%Y-%m-%d %H:%M:%S}", words)
