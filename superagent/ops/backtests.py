"""Starting a backtest by its Source's name, and the settings that explain what it found."""

from django.utils.translation import gettext as _

from policy.gate import Basis
from sources.operator.messages import workplaces
from superagent.core.declined import Declined
from superagent.core.ports.diagnostics import diagnostics_of
from superagent.core.quality import trials
from superagent.core.quality.models import Finding, Trial
from superagent.core.threads.models import Source
from superagent.ops.health.unassessed_sources import Obstacle


def start(source: str, *, days: int, max_usd: float, by: str) -> Trial:
    return trials.start(repository_source(source), days=days, max_usd=max_usd, by=by)


def repository_source(name: str) -> Source:
    """Returns the Source for a Trial on a repository. Raises Declined."""
    if name not in (known := workplaces()):
        text = _("“%(source)s” is no repository's Source that is switched on (%(known)s).")
        raise Declined(text % {"source": name, "known": ", ".join(known) or _("there is none yet")})
    return Source.objects.get(name=name)


def assumptions(trial: Trial) -> list[Obstacle]:
    """Returns the settings that the backtest did without, and that still keep new messages from being assessed."""
    receiving = _("%(source)s receives only what addresses the agent. This backtest judges as if it received all.")
    mode = _("The mode of %(source)s is off. This backtest judges as if it were on.")
    texts = {key: mode if key.startswith("policy.") else receiving for key in trial.assumed}
    return [Obstacle(text % {"source": trial.source_id}, key) for key, text in texts.items()]


def obstacles(trial: Trial) -> list[Obstacle]:
    """Returns the settings for which the backtest asked no model about some Threads."""
    if not (source := trial.source):
        return []
    lists, receiving = f"policy.sources.{source.name}", diagnostics_of(source.kind).receiving_setting(source.name)
    unlisted = Obstacle(_("Messages from people who are not allowed were not assessed."), f"{lists}.admission")
    by_basis: dict[str, Obstacle] = {
        Basis.NOT_RECEIVED: Obstacle(_("Messages that the Source does not receive were not assessed."), receiving),
        Basis.UNLISTED_ADDRESSED: unlisted,
        Basis.UNLISTED_UNADDRESSED: unlisted,
        Basis.LISTED_UNADDRESSED: Obstacle(_("The admission table ignores some messages."), f"{lists}.admission"),
        Basis.UNLISTED_BOT: Obstacle(_("Messages from bots that are not listed were not assessed."), f"{lists}.bots"),
    }
    refused = trial.findings.filter(outcome=Finding.Outcome.REFUSED).values_list("codes", flat=True)
    bases = {basis for codes in refused.distinct() for basis in codes}
    found = list(dict.fromkeys(obstacle for basis, obstacle in by_basis.items() if basis in bases))
    if not trial.policy_version.policy.enabled_rules:
        found.append(Obstacle(_("No rule is enabled, so nothing is assessed."), "policy.rules"))
    return found
