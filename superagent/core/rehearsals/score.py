"""What a rehearsal's cases add up to."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from policy.intervals import Proportion, wilson
from superagent.core.rehearsals.models import Case


@dataclass(frozen=True)
class Score:
    """Only judged cases count. One that the limit cut short is in neither the share nor the cost."""

    cases: int
    resolved: int
    micro_usd: int
    tokens: int

    @classmethod
    def of(cls, cases: Iterable[Case]) -> Self:
        judged = [each for each in cases if each.counts]
        resolved = sum(each.state == Case.State.RESOLVED for each in judged)
        return cls(len(judged), resolved, sum(each.micro_usd for each in judged), sum(each.tokens for each in judged))

    @property
    def share(self) -> Proportion:
        return wilson(self.resolved, self.cases)

    @property
    def micro_usd_per_resolved(self) -> int | None:
        """Unresolved cases are part of the price. None if no case is resolved, or the calls had no price."""
        return round(self.micro_usd / self.resolved) if self.resolved and self.micro_usd else None

    @property
    def tokens_per_resolved(self) -> int | None:
        return round(self.tokens / self.resolved) if self.resolved else None
