"""Precision and missed work, from reviews of the accepts and of a weighted sample of the ignores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from policy.intervals import Proportion, wilson


@dataclass(frozen=True)
class DecisionGroup:
    """A number of Decisions that have the same outcome, weight and review."""

    count: int
    positive: bool  # whether they are accepts or would-accepts
    weight: int  # how many Decisions each one stands for; 0 outside the sample
    wrong: bool | None  # None until reviewed
    stratum: str = ""  # the reviewed Decisions of a stratum stand only for that stratum


@dataclass(frozen=True)
class Estimate:
    accepts: int
    accepts_reviewed: int
    ignores: int
    ignores_reviewed: int
    precision: Proportion  # of the accepts, the share that was right
    missed: Proportion  # of the work that should have been taken, the share that was ignored

    @property
    def reviewed(self) -> int:
        return self.accepts_reviewed + self.ignores_reviewed


def estimate(groups: Sequence[DecisionGroup]) -> Estimate:
    """Only the drawn sample counts: the review of an ignore that a person picked says nothing about the others."""
    taken, left = ([each for each in groups if each.positive is side] for side in (True, False))
    accepts, ignores = _count(taken), _count(left)
    accepts_reviewed, ignores_reviewed = _count(_sample(taken)), _count(_sample(left))
    precision = _share(taken, wrong=False)
    missed = _missed(accepts, precision, ignores, _share(left, wrong=True), accepts_reviewed + ignores_reviewed)
    return Estimate(accepts, accepts_reviewed, ignores, ignores_reviewed, precision, missed)


def _count(groups: Iterable[DecisionGroup]) -> int:
    return sum(each.count for each in groups)


def _sample(groups: Iterable[DecisionGroup]) -> list[DecisionGroup]:
    return [each for each in groups if each.weight and each.wrong is not None]


def _share(groups: Sequence[DecisionGroup], *, wrong: bool) -> Proportion:
    """Returns the weighted share. Unequal weights tell less, so the interval uses Kish's effective sample size.

    A stratum in which nothing is reviewed may be all right or all wrong, and widens the interval by its size.
    """
    weighted: list[tuple[DecisionGroup, float]] = []
    for name in sorted({each.stratum for each in groups}):
        stratum = [each for each in groups if each.stratum == name]
        drawn = sum(each.count * each.weight for each in _sample(stratum))
        weighted += [(each, each.weight * _count(stratum) / drawn) for each in _sample(stratum)]
    if not (total := sum(each.count * weight for each, weight in weighted)):
        return wilson(0, 0)
    share = sum(each.count * weight for each, weight in weighted if each.wrong is wrong) / total
    size = total**2 / sum(each.count * weight**2 for each, weight in weighted)
    found, known = wilson(share * size, size), round(total) / _count(groups)
    return Proportion(found.value, found.low * known, found.high * known + (1 - known))


def _missed(accepts: int, precision: Proportion, ignores: int, wrong: Proportion, reviewed: int) -> Proportion:
    """Returns the share of missed work. Each end of its interval combines the two shares' most extreme ends."""
    if wrong.value is None and (ignores or precision.value is None):
        return wilson(0, 0)

    def share(of_ignores: float, of_accepts: float) -> float:
        lost = ignores * of_ignores
        return lost / (lost + accepts * of_accepts) if lost else 0

    value = share(wrong.value or 0, 1 if precision.value is None else precision.value)
    if not (accepts and ignores):
        # With one side empty the two ends meet, however few cases there were.
        worth_taking = reviewed * ((wrong.value if ignores else precision.value) or 0)
        return replace(wilson(value * worth_taking, worth_taking), value=value)
    return Proportion(value, share(wrong.low, precision.high), share(wrong.high, precision.low))
