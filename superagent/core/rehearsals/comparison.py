"""Two rehearsals, case by case. Only a fix that both have judged says anything about their difference."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from superagent.core.rehearsals.models import Case
from superagent.core.rehearsals.score import Score

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Pair:
    """One fix, with each rehearsal's case of it. At least one has it."""

    first: Case | None
    second: Case | None

    @property
    def cases(self) -> list[Case]:
        return [each for each in (self.first, self.second) if each]

    @property
    def is_shared(self) -> bool:
        return sum(each.counts for each in self.cases) == 2

    @property
    def differs(self) -> bool:
        return self.is_shared and self.cases[0].state != self.cases[1].state


@dataclass(frozen=True)
class Comparison:
    pairs: list[Pair]  # those that differ, then the other shared ones, then the rest; the latest fix first in each

    @classmethod
    def of(cls, first: Iterable[Case], second: Iterable[Case]) -> Self:
        ones, others = ({each.commit: each for each in cases} for cases in (first, second))
        pairs = [Pair(ones.get(commit), others.get(commit)) for commit in ones | others]
        pairs = [pair for pair in pairs if any(each.state != Case.State.UNPROVEN for each in pair.cases)]
        pairs.sort(key=lambda pair: (not pair.differs, not pair.is_shared, -pair.cases[0].committed_at.timestamp()))
        return cls(pairs)

    @cached_property
    def shared(self) -> list[Pair]:
        return [each for each in self.pairs if each.is_shared]

    @property
    def shared_scores(self) -> list[Score]:
        return [Score.of(pair.cases[side] for pair in self.shared) for side in (0, 1)]

    @property
    def has_same_cases(self) -> bool:
        """Whether each has judged only what the other has too."""
        return not any(each.counts for pair in self.pairs if not pair.is_shared for each in pair.cases)

    @cached_property
    def resolved_alone(self) -> list[int]:
        """For each rehearsal, how many of the shared cases it resolved and the other did not."""
        differing = [each.cases for each in self.shared if each.differs]
        return [sum(cases[side].state == Case.State.RESOLVED for cases in differing) for side in (0, 1)]

    @property
    def chance(self) -> float:
        return sign_test(*self.resolved_alone)

    @property
    def is_beyond_chance(self) -> bool:
        return self.chance < SIGNIFICANCE


def sign_test(ones: int, others: int) -> float:
    """Returns how often a fair coin splits that many throws at least so unevenly, either way."""
    throws = ones + others
    tail = sum(math.comb(throws, fewer) for fewer in range(min(ones, others) + 1))
    return min(1.0, 2 * tail / (1 << throws))
