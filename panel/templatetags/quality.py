"""The tags and filters of the Review, Trial, Value and Rehearsals pages."""

from django import template
from django.utils.translation import gettext as _

from panel.display import amounts
from policy.intervals import Proportion
from superagent.core.evals.models import Decision, Evidence, Reason
from superagent.core.quality import review_queue
from superagent.core.quality.models import Review
from superagent.core.rehearsals.score import Score

register = template.Library()
register.filter("percent", amounts.percent)
register.filter("span", amounts.span)
register.filter("cost", amounts.cost)
register.filter("cost_per_resolved", amounts.cost_per_resolved)


@register.simple_tag
def waiting_for_review() -> int:
    return review_queue.waiting().count()


@register.filter
def verdict_on(evidence: Evidence) -> str:
    """Returns how the assessment counts, by the latest verdict on its message. It is empty if there is none."""
    if not evidence or evidence.worth_taking is None:
        return ""
    return Review.Verdict.RIGHT if evidence.worth_taking == evidence.positive else Review.Verdict.WRONG


@register.inclusion_tag("panel/quality/_share.html")
def share(of: Proportion, reviewed: int, among: int) -> dict[str, object]:
    """Show a proportion with its interval, in words and drawn, and the size of its sample."""
    return _drawn(of, _("%(reviewed)s of %(among)s reviewed") % {"reviewed": reviewed, "among": among})


@register.inclusion_tag("panel/quality/_share.html")
def share_resolved(score: Score) -> dict[str, object]:
    sample = _("%(resolved)s of %(cases)s resolved") % {"resolved": score.resolved, "cases": score.cases}
    return _drawn(score.share, sample if score.cases else _("No case is judged."))


def _drawn(of: Proportion, sample: str) -> dict[str, object]:
    places = {"start": of.low, "width": of.high - of.low, "point": of.value or 0}
    return {"of": of, "sample": sample} | {name: f"{at:.1%}" for name, at in places.items()}


@register.filter
def shortfalls(decision: Decision) -> list[str]:
    """Returns why an assessment was an ignore, leaving out that a backtest made it."""
    return [code for code in decision.reasons if code != Reason.BACKTEST]
