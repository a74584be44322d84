"""The attention ledger: what Tickets cost people, beside what came of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import date, timedelta
from typing import Any, Self

from django.db.models import Count, DateField, Func, IntegerField, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import TruncWeek
from django.utils import timezone

from superagent.core.effects.models import Effect, Purpose
from superagent.core.ports.forge import PullState
from superagent.core.tickets.evidence_record import ProofResult
from superagent.core.tickets.models import Input, PullRequest, Ticket
from superagent.core.tickets.spend_caps import MICRO

WEEKS = 12


@dataclass(frozen=True)
class Tally:
    tickets: int = 0
    merged: int = 0  # pull requests that were merged
    closed: int = 0  # pull requests that were closed unmerged
    proven_merged: int = 0  # those of the two that had a proof
    proven_closed: int = 0
    agent_messages: int = 0
    questions: int = 0
    people_messages: int = 0
    waited_seconds: int = 0
    micro_usd: int = 0

    def __add__(self, other: Self) -> Self:
        return type(self)(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(self)))

    @property
    def merge_rate(self) -> float | None:
        return self.merged / self.pull_requests if self.pull_requests else None

    @property
    def with_proof(self) -> "Tally":
        return Tally(merged=self.proven_merged, closed=self.proven_closed)

    @property
    def without_proof(self) -> "Tally":
        return Tally(merged=self.merged - self.proven_merged, closed=self.closed - self.proven_closed)

    @property
    def pull_requests(self) -> int:
        return self.merged + self.closed

    @property
    def total(self) -> dict[str, float]:
        counts = {name: getattr(self, name) for name in (*_COUNTED, "waited_seconds")}
        return counts | {"usd": self.micro_usd / MICRO}

    @property
    def per_ticket(self) -> dict[str, float] | None:
        return self._per(self.tickets)

    @property
    def per_merged(self) -> dict[str, float] | None:
        """The totals per merged pull request. Work that was not merged counts as part of the price."""
        return self._per(self.merged)

    def _per(self, count: int) -> dict[str, float] | None:
        return {name: value / count for name, value in self.total.items()} if count else None


@dataclass(frozen=True)
class LedgerLine:
    """The tally of ended Tickets for one week, one Source or one rule. A field that is None narrows nothing."""

    tally: Tally
    week: date | None = None
    source: str | None = None
    rule: str | None = None  # empty for explicit requests


def _count(rows: QuerySet[Any]) -> Subquery:
    # Not Count, which would make the subquery group its rows.
    return Subquery(rows.annotate(n=Func("pk", function="COUNT", output_field=IntegerField())).values("n"))


_SAID = Effect.objects.filter(ticket_id=OuterRef("pk"), state=Effect.State.SENT, payload__do="say")
_PULLS = PullRequest.objects.filter(ticket=OuterRef("pk"))
_WRITTEN = Input.objects.filter(ticket=OuterRef("pk"), trigger__actor_is_bot=False, trigger__is_edit=False)
_COUNTED = {
    "agent_messages": _count(_SAID),
    "questions": _count(_SAID.filter(purpose=Purpose.QUESTION)),
    # The message that inferred work began with is left out, as nobody wrote it for the agent's sake.
    "people_messages": _count(_WRITTEN.filter(Q(explicit=True) | Q(trigger__candidate__follow_up=True, owned=True))),
}


def with_message_counts(tickets: QuerySet[Ticket]) -> QuerySet[Ticket]:
    """Returns the Tickets annotated with `agent_messages`, `questions` and `people_messages`."""
    return tickets.annotate(**_COUNTED)


def lines(weeks: int = WEEKS, *, source: str | None = None, rule: str | None = None) -> list[LedgerLine]:
    """Returns the total, then a Line for each week, each Source and each rule. Weeks start on Monday, UTC."""
    today = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    first = today - timedelta(days=today.weekday(), weeks=weeks - 1)
    by_source: dict[str, Tally] = defaultdict(Tally)
    by_rule: dict[str, Tally] = defaultdict(Tally)
    by_week = {(first + timedelta(weeks=number)).date(): Tally() for number in reversed(range(weeks))}
    for week, origin, rules, tally in _groups(Ticket.objects.filter(stage="", since__gte=first)):
        if source in {None, origin} and rule in {None, *(rules or [""])}:
            by_week[week] += tally
            by_source[origin] += tally
            for each in rules or [""]:
                by_rule[each] += tally
    return [
        LedgerLine(sum(by_week.values(), Tally())),
        *(LedgerLine(tally, week=week) for week, tally in by_week.items()),
        *(LedgerLine(tally, source=source) for source, tally in sorted(by_source.items())),
        *(LedgerLine(tally, rule=rule) for rule, tally in sorted(by_rule.items())),
    ]


def _groups(tickets: QuerySet[Ticket]) -> Iterable[tuple[date, str, Sequence[str], Tally]]:
    pulls = {"merged": _PULLS.filter(state=PullState.MERGED), "closed": _PULLS.filter(state=PullState.CLOSED)}
    sums = {name: Sum(_count(rows)) for name, rows in pulls.items()}
    is_proven = Q(evidence__proof=ProofResult.PROVEN)
    sums |= {f"proven_{name}": Sum(_count(rows), filter=is_proven, default=0) for name, rows in pulls.items()}
    sums |= {name: Sum(column) for name, column in _COUNTED.items()}
    week = TruncWeek("since", output_field=DateField())
    grouped = tickets.values_list(week, "thread__source", "mandate__rules").order_by()
    for row in grouped.annotate(n=Count("pk"), **sums, waited=Sum("waited_seconds"), spent=Sum("micro_usd")):
        yield row[0], row[1], row[2], Tally(*map(int, row[3:]))
