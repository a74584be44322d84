"""A limit on what one run of model calls may cost, within the day's cap."""

from dataclasses import dataclass

from superagent.config.causes import Code
from superagent.config.fields import gettext_noop as _


class BudgetCause(Code):
    BUDGET_USD = _("The next model call could pass the limit of ${usd}.")
    BUDGET_TOKENS = _("The next model call could pass the limit of {tokens} tokens.")


class BudgetSpent(Exception):
    """The next call could pass the limit, so it was not sent."""


@dataclass
class Budget:
    """A run's limit and its spending so far, for one thread only. A run that resumes starts from what it has spent."""

    most_micro_usd: int
    most_tokens: int  # the only bound on a model of unknown price
    micro_usd: int = 0
    tokens: int = 0

    def require_room(self, micro_usd: int, tokens: int) -> None:
        if self.micro_usd + micro_usd > self.most_micro_usd:
            raise BudgetSpent(BudgetCause.BUDGET_USD(usd=f"{self.most_micro_usd / 1e6:g}"))
        if self.tokens + tokens > self.most_tokens:
            raise BudgetSpent(BudgetCause.BUDGET_TOKENS(tokens=f"{self.most_tokens:,}"))

    def add(self, micro_usd: int, tokens: int, steps: int = 0) -> None:
        """Count what a call has cost. `steps` is 1 as it is reserved, and -1 if it is taken back."""
        self.micro_usd += micro_usd
        self.tokens += tokens
