"""The ledger. A model call reserves its worst case before it is sent, so calls in parallel cannot pass a cap."""

import math
from dataclasses import dataclass
from enum import Enum, auto

from django.db import transaction
from django.db.models import Count, F, Q, Sum
from django.utils import timezone

from superagent.config import store
from superagent.config.causes import Cause
from superagent.config.schema import Execution
from superagent.core.causes import WorkCause
from superagent.core.ports.budget import Budget
from superagent.core.tickets.locking import locked_tickets
from superagent.core.tickets.models import Charge, Day, Ticket
from superagent.core.tickets.speech import wording

MICRO = 1_000_000
DEAR_USD_PER_MTOK = 20
SHARE_FOR_ADVICE = 0.1  # of a Ticket's caps, in one turn that only unlisted senders' words led to


@dataclass(frozen=True)
class Cost:
    micro_usd: int = 0
    tokens: int = 0


class Share(Enum):
    """How much of the day's cap a call may use."""

    ALL = auto()
    INFERRED = auto()  # all inferred work together may use half
    ALWAYS = auto()  # a stop must be heard whatever the day has cost


class TicketCapReached(Exception):
    """The next model call could pass a cap of the Ticket's. The message tells the requester which."""

    def __init__(self, message: str, unspent: float = 0) -> None:
        super().__init__(message)
        self.unspent = unspent  # the share of that cap which is left, and which a cheaper call could use


class DailyCapReached(Exception):
    """The next model call could pass the day's cap, so it was not sent."""


@transaction.atomic
def reserve(
    worst: Cost, *, model: str, ticket_id: int | None = None, share: Share = Share.ALL, budget: Budget | None = None
) -> Charge:
    """Charge the worst case, or raise if it would pass a cap. For a Ticket this counts as one step."""
    caps = store.current().execution
    if budget:
        budget.require_room(worst.micro_usd, worst.tokens)
    if ticket_id:
        _check_ticket(locked_tickets().get(id=ticket_id), worst, caps)
    day, _ = Day.objects.select_for_update(no_key=True).get_or_create(date=timezone.now().date())
    _check_share(day, share, worst, caps)
    inferred = share is Share.INFERRED
    charge = Charge.objects.create(day=day, ticket_id=ticket_id, model=model, inferred=inferred, **vars(worst))
    _add(charge, worst, budget, steps=1)
    return charge


@transaction.atomic
def settle(charge: Charge, actual: Cost, budget: Budget | None = None) -> None:
    """Replace the worst case by the real cost. A call that nobody settles stays charged at its worst."""
    if Charge.objects.filter(id=charge.id, settled=False).update(settled=True, **vars(actual)):
        _add(charge, Cost(actual.micro_usd - charge.micro_usd, actual.tokens - charge.tokens), budget, steps=0)


@transaction.atomic
def cancel(charge: Charge, budget: Budget | None = None) -> None:
    """Take back a call that the provider turned away. It cost nothing, and is no step."""
    if Charge.objects.filter(id=charge.id, settled=False).delete()[0]:
        _add(charge, Cost(-charge.micro_usd, -charge.tokens), budget, steps=-1)


def may_have_outspent(charge: Charge) -> bool:
    """Whether the call's Ticket or day has used enough tokens to reach its cap on money at a dear model's price."""
    caps = store.current().execution
    most = {"day__tokens": caps.daily_usd, "ticket__tokens": caps.ticket_usd}
    passed = (Q(**{f"{name}__gt": usd * MICRO // DEAR_USD_PER_MTOK}) for name, usd in most.items())
    return Charge.objects.filter(Q(*passed, _connector=Q.OR), id=charge.id).exists()


def require_room_today(worst: Cost, share: Share) -> None:
    """Raises DailyCapReached where `reserve` would, and charges nothing."""
    day = Day.objects.filter(date=timezone.now().date()).first() or Day()
    _check_share(day, share, worst, store.current().execution)


def nearest_cap(ticket: Ticket, caps: Execution) -> str:
    """Returns the key of the cap of which the Ticket has used the largest share."""
    spent = {"ticket_usd": ticket.micro_usd / MICRO, "ticket_tokens": ticket.tokens, "ticket_steps": ticket.steps}
    return max(spent, key=lambda key: spent[key] / cap if (cap := getattr(caps, key)) else math.inf)


def daily_cap_in(cause: str) -> dict[str, str]:
    """Returns the `setting` and the `cap` that a refusal by the day's cap names, and nothing for another Cause."""
    return Cause(cause).parameters_of(WorkCause.DAILY_CAP) or Cause(cause).parameters_of(WorkCause.INFERRED_CAP) or {}


def is_daily_cap(cause: str) -> bool:
    return bool(daily_cap_in(cause))


def names_todays_cap(cause: str) -> bool:
    """Whether the day's cap that this refusal names is still the configured one."""
    named = daily_cap_in(cause)
    return bool(named) and _daily_caps(store.current().execution)[named["setting"]] == named["cap"]


def _daily_caps(caps: Execution) -> dict[str, str]:
    return {"daily_usd": f"${caps.daily_usd:g}", "daily_tokens": f"{caps.daily_tokens:,}"}


def _check_share(day: Day, share: Share, worst: Cost, caps: Execution) -> None:
    if share is not Share.ALWAYS:
        _check_day(Cost(day.micro_usd, day.tokens), worst, caps, half=False)
    if share is Share.INFERRED:
        _check_day(Cost(day.inferred_micro_usd, day.inferred_tokens), worst, caps, half=True)


def _check_day(spent: Cost, worst: Cost, caps: Execution, *, half: bool) -> None:
    parts, cause = (2, WorkCause.INFERRED_CAP) if half else (1, WorkCause.DAILY_CAP)
    if (spent.micro_usd + worst.micro_usd) * parts > caps.daily_usd * MICRO:
        raise DailyCapReached(cause(setting="daily_usd", cap=_daily_caps(caps)["daily_usd"]))
    if (spent.tokens + worst.tokens) * parts > caps.daily_tokens:
        raise DailyCapReached(cause(setting="daily_tokens", cap=_daily_caps(caps)["daily_tokens"]))


def _check_advice(ticket: Ticket, caps: Execution) -> None:
    charges = ticket.charges.filter(created_at__gte=ticket.advised_at)
    spent = charges.aggregate(usd=Sum("micro_usd", default=0), all_tokens=Sum("tokens", default=0), steps=Count("id"))
    most = {"usd": caps.ticket_usd * MICRO, "all_tokens": caps.ticket_tokens, "steps": caps.ticket_steps}
    if any(spent[name] > cap * SHARE_FOR_ADVICE for name, cap in most.items()):
        raise TicketCapReached("It has reached its limit for weighing advice.")


def _check_ticket(ticket: Ticket, worst: Cost, caps: Execution) -> None:
    if ticket.is_weighing_advice:
        _check_advice(ticket, caps)
    usd, tokens, steps = (
        each * ticket.cap_multiplier for each in (caps.ticket_usd, caps.ticket_tokens, caps.ticket_steps)
    )
    if ticket.steps >= steps:
        raise TicketCapReached(wording.AT_STEP_LIMIT.format(limit=steps, more=caps.ticket_steps))
    if ticket.micro_usd + worst.micro_usd > usd * MICRO:
        told = wording.AT_SPENDING_LIMIT.format(spent=ticket.micro_usd / MICRO, limit=usd, more=caps.ticket_usd)
        raise TicketCapReached(told, unspent_share(ticket.micro_usd, usd * MICRO))
    if ticket.tokens + worst.tokens > tokens:
        told = wording.AT_TOKEN_LIMIT.format(spent=ticket.tokens, limit=tokens, more=caps.ticket_tokens)
        raise TicketCapReached(told, unspent_share(ticket.tokens, tokens))


def unspent_share(spent: float, cap: float) -> float:
    return 1 - spent / cap if spent < cap else 0


def _add(charge: Charge, cost: Cost, budget: Budget | None, *, steps: int) -> None:
    if budget:
        budget.add(cost.micro_usd, cost.tokens, steps)
    totals = {"micro_usd": F("micro_usd") + cost.micro_usd, "tokens": F("tokens") + cost.tokens}
    if charge.ticket_id:
        Ticket.objects.filter(id=charge.ticket_id).update(steps=F("steps") + steps, **totals)
    if charge.inferred:
        totals["inferred_micro_usd"] = F("inferred_micro_usd") + cost.micro_usd
        totals["inferred_tokens"] = F("inferred_tokens") + cost.tokens
    Day.objects.filter(date=charge.day_id).update(**totals)
