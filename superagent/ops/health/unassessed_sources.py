"""Why a Source's messages do not get as far as an assessment."""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from policy import versions
from policy.schema import Mode, Policy
from superagent.config import store
from superagent.core.evals.models import Evidence
from superagent.core.ports.diagnostics import diagnostics_of
from superagent.core.threads.models import Source

QUIET_FOR = timedelta(days=7)


@dataclass(frozen=True)
class Obstacle:
    text: str
    setting: str  # the key of the setting that would remove the obstacle


def obstacles() -> list[Obstacle]:
    """Returns why each Source that is switched on has nothing assessed. A reason that several share is given once."""
    stored, since = store.current(), timezone.now() - QUIET_FOR
    if not (sources := list(Source.objects.filter(enabled=True, name__in=stored.names("sources")).order_by("name"))):
        return []
    policy = versions.current().policy
    assessed = Evidence.objects.filter(created_at__gt=since, mode__in=[Mode.OBSERVE, Mode.AUTO])
    heard = set(assessed.values_list("decision__thread__source", flat=True).distinct())
    found = []
    for source in sources:
        if obstacle := _obstacle_in_settings(source, policy, stored):
            found.append(obstacle)
        elif source.created_at < since and source.name not in heard:
            text = _("Nothing from %(source)s has been assessed for a week. Check its deliveries, and who is allowed.")
            found.append(Obstacle(text % {"source": source.name}, f"policy.sources.{source.name}.allowed"))
    return list(dict.fromkeys(found))


def _obstacle_in_settings(source: Source, policy: Policy, stored: store.Stored) -> Obstacle | None:
    """Returns the setting that keeps the Source's messages from being assessed, if there is one."""
    name, port, lists = source.name, source.port, policy.of(source.name)
    assert port.settings_schema, "a built-in Source infers nothing"
    rows = [lists.row(scope) for scope in port.full_scopes(stored.table(port.settings_schema, "sources", name))]
    if not lists.mode and policy.mode is Mode.OFF:
        return Obstacle(_("The mode is off, so nothing is assessed."), "policy.mode")
    if not policy.enabled_rules:
        return Obstacle(_("No rule is enabled, so nothing is assessed."), "policy.rules")
    if lists.mode is Mode.OFF:
        text, key = _("The mode of %(source)s is off, so nothing is assessed."), f"policy.sources.{name}.mode"
    elif not rows:
        text = _("%(source)s receives only what addresses the agent. To assess more, have it receive all messages.")
        key = diagnostics_of(source.kind).receiving_setting(name)
    elif lists.bots or any(row.unlisted_unaddressed == "inferred" for row in rows):
        return None
    elif not any(row.listed_unaddressed == "inferred" for row in rows):
        text = _("The admission table of %(source)s ignores every message that it receives.")
        key = f"policy.sources.{name}.admission"
    elif not (lists.allowed or lists.synced):
        text = _("Only allowed people's messages are assessed in %(source)s, and nobody is allowed there.")
        key = f"policy.sources.{name}.allowed"
    else:
        return None
    return Obstacle(text % {"source": name}, key)
