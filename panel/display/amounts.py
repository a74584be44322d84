"""Money, tokens, shares and spans of time as people read them, and the gauges that show spend against its caps."""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import formats, timezone
from django.utils.translation import gettext as _

from panel.display.chart import Bar, Chart
from superagent.config.schema import Execution
from superagent.core.quality.models import Trial
from superagent.core.quality.trial_limits import TOKENS_PER_USD
from superagent.core.rehearsals.score import Score
from superagent.core.tickets.models import Day, Ticket
from superagent.core.tickets.spend_caps import MICRO

DAYS_SHOWN = 14


@dataclass(frozen=True)
class Gauge:
    label: str
    used: str
    cap: str
    percent: int

    @property
    def tone(self) -> str:
        return "bad" if self.percent >= 100 else "warn" if self.percent >= 80 else "accent"


def money(micro_usd: float) -> str:
    return "<$0.01" if 0 < micro_usd < MICRO / 200 else f"${micro_usd / MICRO:,.2f}"


def compact(amount: float) -> str:
    for unit, size in (("B", 10**9), ("M", 10**6), ("k", 10**3)):
        if amount >= size:
            return f"{amount / size:.1f}".removesuffix(".0") + unit
    return f"{amount:.0f}"


def cost(micro_usd: int | None, tokens: int | None) -> str:
    """Tokens stand in for money if the model's price is unknown."""
    if micro_usd:
        return money(micro_usd)
    return _("%(number)s tokens") % {"number": compact(tokens)} if tokens else "–"


def cost_per_resolved(score: Score) -> str:
    return cost(score.micro_usd_per_resolved, score.tokens_per_resolved)


def of_ticket(ticket: Ticket, caps: Execution) -> list[Gauge]:
    steps = caps.ticket_steps * ticket.cap_multiplier
    return [
        _money(ticket.micro_usd, caps.ticket_usd * ticket.cap_multiplier),
        _tokens(ticket.tokens, caps.ticket_tokens * ticket.cap_multiplier),
        Gauge(_("Steps"), f"{ticket.steps:,}", f"{steps:,}", _percent(ticket.steps, steps)),
    ]


def of_trial(trial: Trial) -> Gauge:
    if trial.tokens and not trial.micro_usd:
        return _tokens(trial.tokens, round(trial.most_usd * TOKENS_PER_USD))
    return _money(trial.micro_usd, trial.most_usd)


def of_days(caps: Execution) -> tuple[list[Gauge], Chart]:
    """Returns today's gauges and a chart of the last days. Tokens stand in for money if a model's price is unknown."""
    today = timezone.now().date()
    dates = [today - timedelta(days=back) for back in reversed(range(DAYS_SHOWN))]
    stored = Day.objects.in_bulk(dates)
    days = [stored.get(date) or Day(date=date) for date in dates]
    cost, tokens = _money(days[-1].micro_usd, caps.daily_usd), _tokens(days[-1].tokens, caps.daily_tokens)
    labels = [formats.date_format(date, "MONTH_DAY_FORMAT") for date in dates]
    if any(day.tokens for day in days) and not any(day.micro_usd for day in days):
        bars = [Bar(label, day.tokens, compact(day.tokens)) for label, day in zip(labels, days, strict=True)]
        return [tokens], Chart(_("Tokens per day"), bars)
    bars = [Bar(label, day.micro_usd, money(day.micro_usd)) for label, day in zip(labels, days, strict=True)]
    return [cost, tokens] if tokens.percent > cost.percent else [cost], Chart(_("Spend per day"), bars)


def _money(micro_usd: int, cap_usd: float) -> Gauge:
    cap = cap_usd * MICRO
    return Gauge(_("Money"), money(micro_usd), money(cap).removesuffix(".00"), _percent(micro_usd, cap))


def _tokens(tokens: int, cap: int) -> Gauge:
    return Gauge(_("Tokens"), compact(tokens), compact(cap), _percent(tokens, cap))


def _percent(used: float, cap: float) -> int:
    return min(int(100 * used / cap), 100) if cap else 100


def percent(share: float | None) -> str:
    """Returns the share in percent. Rounding never makes it look like none, or like all."""
    if share is None:
        return "–"
    return "<1%" if 0 < share <= 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def span(seconds: float) -> str:
    for size, words in ((86_400, _("%(n)s d")), (3600, _("%(n)s h")), (60, _("%(n)s min"))):
        if seconds >= size:
            return words % {"n": tenths(seconds / size)}
    return _("%(n)s s") % {"n": round(seconds)}


def tenths(number: float) -> str:
    return f"{number:,.1f}".removesuffix(".0")
