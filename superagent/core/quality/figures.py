"""The reviews, counted by mode, rule and Policy version."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count

from policy import versions
from policy.estimates import DecisionGroup, Estimate, estimate
from superagent.core.quality import reviews
from superagent.core.quality.models import Review


@dataclass(frozen=True)
class VersionFigures:
    policy_version: int
    estimate: Estimate


@dataclass(frozen=True)
class Figures:
    mode: str
    rule: str | None  # None for all rules together
    estimate: Estimate
    versions: Sequence[VersionFigures]  # the Policy versions that have a review, newest first


@dataclass(frozen=True)
class _DecisionCount:
    mode: str
    version: int
    positive: bool
    weight: int
    matched: Sequence[str]
    verdict: str | None
    blamed: str | None
    count: int

    def group(self, rule: str | None) -> DecisionGroup | None:
        """Returns these Decisions as they count for a rule.

        A wrong ignore that points at no rule counts against every rule, so that no figure flatters.
        """
        wrong = None if self.verdict is None else self.verdict == Review.Verdict.WRONG
        concerns = [self.blamed] if self.blamed and not self.positive else self.matched
        if rule and concerns and rule not in concerns:
            if self.positive:
                return None
            wrong = wrong and False
        return DecisionGroup(self.count, self.positive, self.weight, wrong)


def figures() -> list[Figures]:
    """Returns, for each mode, the Figures of each rule and then of all rules together."""
    columns = ["evidence__mode", "policy_version", "evidence__positive", "evidence__weight", "rules"]
    alike = reviews.assessed().values_list(*columns, "review__verdict", "review__rule")
    counted = [_DecisionCount(*row) for row in alike.annotate(Count("pk")).order_by()]
    enabled = [rule.id for rule in versions.current().policy.enabled_rules] if counted else []
    found = []
    for mode in sorted({each.mode for each in counted}, reverse=True):
        rows = [each for each in counted if each.mode == mode]
        rules = dict.fromkeys([*enabled, *sorted({rule for each in rows for rule in each.matched})])
        found += [_figures(mode, rule, rows) for rule in (*rules, None)]
    return found


def _figures(mode: str, rule: str | None, rows: Sequence[_DecisionCount]) -> Figures:
    def of(version: int | None) -> Estimate:
        return estimate([group for each in rows if version in {None, each.version} and (group := each.group(rule))])

    reviewed = sorted({each.version for each in rows if each.verdict}, reverse=True)
    return Figures(mode, rule, of(None), [VersionFigures(version, of(version)) for version in reviewed])
