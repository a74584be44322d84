"""The ledger. A model call reserves its worst case before it is sent, so calls in parallel cannot pass a cap."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from superagent.config import store
from superagent.config.schema import Execution
from superagent.core.tickets.models import Charge, Day, Ticket
from superagent.core.tickets.state import locked_tickets

MICRO = 1_000_000


@dataclass(frozen=True)
class Cost:
    micro_usd: int = 0
    tokens: int = 0


class TicketCapReached(Exception):
    pass


class DailyCapReached(Exception):
    # What the host tells a person whose request has to wait.
    notice = "I can't work on this now: today's spending limit is reached."


@transaction.atomic
def reserve(worst: Cost, *, model: str, ticket_id: int | None = None) -> Charge:
    """Charge the worst case, or raise if it would pass a cap. For a Ticket this counts as one step."""
    caps = store.current().execution
    if ticket_id:
        _check_ticket(locked_tickets().get(id=ticket_id), worst, caps)
    day, _ = Day.objects.select_for_update(no_key=True).get_or_create(date=timezone.now().date())
    if day.micro_usd + worst.micro_usd > caps.daily_usd * MICRO:
        raise DailyCapReached(f"The next model call could pass execution.daily_usd (${caps.daily_usd:g}).")
    if day.tokens + worst.tokens > caps.daily_tokens:
        raise DailyCapReached(f"The next model call could pass execution.daily_tokens ({caps.daily_tokens:,}).")
    charge = Charge.objects.create(day=day, ticket_id=ticket_id, model=model, **vars(worst))
    _add(charge, worst, steps=1)
    return charge


@transaction.atomic
def settle(charge: Charge, actual: Cost) -> None:
    """Replace the worst case by the real cost. A call that nobody settles stays charged at its worst."""
    if Charge.objects.filter(id=charge.id, settled=False).update(settled=True, **vars(actual)):
        _add(charge, Cost(actual.micro_usd - charge.micro_usd, actual.tokens - charge.tokens), steps=0)


def _check_ticket(ticket: Ticket, worst: Cost, caps: Execution) -> None:
    if ticket.micro_usd + worst.micro_usd > caps.ticket_usd * MICRO * ticket.allowances:
        raise TicketCapReached(f"The work has reached its spending limit of ${caps.ticket_usd:g}.")
    if ticket.tokens + worst.tokens > caps.ticket_tokens * ticket.allowances:
        raise TicketCapReached(f"The work has reached its limit of {caps.ticket_tokens:,} tokens.")
    if ticket.steps >= caps.ticket_steps * ticket.allowances:
        raise TicketCapReached(f"The work has reached its limit of {caps.ticket_steps:,} steps.")


def _add(charge: Charge, cost: Cost, *, steps: int) -> None:
    totals = {"micro_usd": F("micro_usd") + cost.micro_usd, "tokens": F("tokens") + cost.tokens}
    if charge.ticket_id:
        Ticket.objects.filter(id=charge.ticket_id).update(steps=F("steps") + steps, **totals)
    Day.objects.filter(date=charge.day_id).update(**totals)
