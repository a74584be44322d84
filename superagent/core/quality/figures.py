"""The reviews, counted by Source, mode, rule and Policy version. A figure counts each message once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import Count

from policy import versions
from policy.estimates import DecisionGroup, Estimate, estimate
from superagent.core.evals.models import Evidence
from superagent.core.quality import reviews


@dataclass(frozen=True)
class VersionFigures:
    policy_version: int
    estimate: Estimate


@dataclass(frozen=True)
class Figures:
    source: str | None  # None for all Sources together
    mode: str
    rule: str | None  # None for all rules together
    estimate: Estimate
    versions: Sequence[VersionFigures]  # the Policy versions that have a review, newest first


@dataclass(frozen=True)
class _DecisionCount:
    source: str
    version: int
    matched: Sequence[str]
    mode: str
    counts: str
    stratum: str
    positive: bool
    weight: int
    worth_taking: bool | None
    blamed: str
    count: int

    def group(self, rule: str | None) -> DecisionGroup | None:
        """Returns these Decisions as they count for a rule.

        A wrong ignore that points at no rule counts against every rule, so that no figure flatters.
        """
        wrong = None if self.worth_taking is None else self.worth_taking != self.positive
        concerns = [self.blamed] if self.blamed and not self.positive else self.matched
        if rule and concerns and rule not in concerns:
            if self.positive:
                return None
            wrong = wrong and False
        return DecisionGroup(self.count, self.positive, self.weight, wrong, self.stratum)


class TrackRecord:
    """All recent assessments, counted in one reading."""

    def __init__(self) -> None:
        of_evidence = ["mode", "counts", "stratum", "positive", "weight", "worth_taking", "missed_rule"]
        columns = ["thread__source", "policy_version", "rules", *(f"evidence__{name}" for name in of_evidence)]
        alike = reviews.assessed().exclude(evidence__counts=Evidence.Counts.NOWHERE).values_list(*columns)
        self._counted = [_DecisionCount(*row) for row in alike.annotate(Count("pk")).order_by()]
        self._enabled = [rule.id for rule in versions.current().policy.enabled_rules] if self._counted else []

    @property
    def sources(self) -> list[str]:
        return sorted({each.source for each in self._counted})

    def figures(self, source: str | None = None) -> list[Figures]:
        """Returns, for each mode, the Figures of each rule and then of all rules together."""
        counted = [each for each in self._counted if source in {None, each.source}]
        found = []
        for mode in sorted({each.mode for each in counted}, reverse=True):
            rows = [each for each in counted if each.mode == mode]
            rules = dict.fromkeys([*self._enabled, *sorted({rule for each in rows for rule in each.matched})])
            found += [_figures(source, mode, rule, rows) for rule in (*rules, None)]
        return found


def _figures(source: str | None, mode: str, rule: str | None, rows: Sequence[_DecisionCount]) -> Figures:
    def of(some: Iterable[_DecisionCount]) -> Estimate:
        return estimate([group for each in some if (group := each.group(rule))])

    reviewed = sorted({each.version for each in rows if each.worth_taking is not None}, reverse=True)
    by_version = [VersionFigures(number, of(each for each in rows if each.version == number)) for number in reviewed]
    return Figures(
        source, mode, rule, of(each for each in rows if each.counts == Evidence.Counts.EVERYWHERE), by_version
    )
