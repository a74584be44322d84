"""The tags and filters of the Review, Trial and Value pages."""

from django import template

from panel.display import amounts
from policy.intervals import Proportion
from superagent.core.evals.models import Decision, Evidence, Reason
from superagent.core.quality import review_queue
from superagent.core.quality.models import Review

register = template.Library()
register.filter("percent", amounts.percent)
register.filter("span", amounts.span)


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
    places = {"start": of.low, "width": of.high - of.low, "point": of.value or 0}
    return {"of": of, "reviewed": reviewed, "among": among} | {name: f"{at:.1%}" for name, at in places.items()}


@register.filter
def shortfalls(decision: Decision) -> list[str]:
    """Returns why an assessment was an ignore, leaving out that a backtest made it."""
    return [code for code in decision.reasons if code != Reason.BACKTEST]
