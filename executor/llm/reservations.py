"""Reserving a call's worst case in the ledger, and settling it."""

from dataclasses import dataclass

from pydantic_ai.usage import RequestUsage

from executor.llm.prices import cost_of, is_priced, worst_cost
from executor.models import ModelRecord
from superagent.config.schema import ModelSettings
from superagent.core.ports.budget import Budget
from superagent.core.tickets import spend_caps
from superagent.core.tickets.models import Charge
from superagent.core.tickets.spend_caps import Share, TicketCapReached

SHORTEST_ANSWER = 1000  # in tokens. With less room a step is not worth taking.


@dataclass(frozen=True)
class Payer:
    """Whose caps a call counts against."""

    share: Share
    ticket_id: int | None = None
    budget: Budget | None = None


@dataclass(frozen=True)
class Reservation:
    charge: Charge
    model: ModelSettings
    budget: Budget | None
    most_output: int
    shortened_by: TicketCapReached | None  # the cap that left room only for a shorter answer than was wanted

    def settle(self, usage: RequestUsage) -> None:
        cost = cost_of(usage, self.model)
        spend_caps.settle(self.charge, cost, self.budget)
        if usage.cost is None and not is_priced(self.model) and spend_caps.may_have_outspent(self.charge):
            ModelRecord.of(self.model).change(needs_price=True)

    def cancel(self) -> None:
        spend_caps.cancel(self.charge, self.budget)


def reserve(
    model: ModelSettings, payer: Payer, input_tokens: int, most_output: int, *, long_cache: bool = False
) -> Reservation:
    """Reserve the worst case. Near a Ticket's cap the answer gets less room, so that what is left can be used."""
    shortened_by = None
    while True:
        worst = worst_cost(input_tokens, most_output, model, long_cache=long_cache)
        try:
            charge = spend_caps.reserve(
                worst, model=model.name, ticket_id=payer.ticket_id, share=payer.share, budget=payer.budget
            )
        except TicketCapReached as cap:
            if most_output <= SHORTEST_ANSWER or not cap.unspent:
                raise
            most_output, shortened_by = max(most_output // 2, SHORTEST_ANSWER), cap
        else:
            return Reservation(charge, model, payer.budget, most_output, shortened_by)
