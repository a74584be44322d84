"""The timeline of a Thread or a Ticket, merged from several tables. A page has the latest entries, oldest first."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from typing import Any

from django.db.models import Case, F, QuerySet, When
from django.db.models.fields.json import KeyTextTransform
from django.http import HttpRequest

from panel.display.paging import Page, number, with_query
from panel.why_ignored import messages
from panel.why_ignored.diagnosis import Diagnosis
from superagent.core.effects.models import Effect, Purpose
from superagent.core.evals.models import Decision
from superagent.core.quality import backtest
from superagent.core.threads.models import Thread, Trigger
from superagent.core.tickets.models import Ticket

MOST_SHOWN = 60
ROOM_FOR_MESSAGES = 600_000  # in characters, which escaping and rendering multiply
_EPOCH, _TICK = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
_MINOR_PURPOSES = [Purpose.REACTION, Purpose.RESOLUTION, Purpose.EVIDENCE]

EntryRows = tuple[str, QuerySet[Any], str]  # the kind of its entries, its rows, and their field with the time


@dataclass(frozen=True)
class Entry:
    at: datetime
    kind: str  # names its template in panel/timeline/
    row: Any
    diagnosis: Diagnosis | None = None

    @property
    def template(self) -> str:
        return f"panel/timeline/_{self.kind}.html"


def of_thread(request: HttpRequest, thread: Thread) -> Page[Entry]:
    triggers, decisions = Trigger.objects.filter(thread=thread), Decision.objects.filter(thread=thread)
    said = Effect.objects.filter(thread=thread, payload__do="say")
    return _merged(request, [_triggers(triggers), _decisions(decisions), _effects(said)])


def of_ticket(request: HttpRequest, ticket: Ticket) -> Page[Entry]:
    mandate = ticket.mandate
    tables = [
        _triggers(Trigger.objects.filter(id__in=ticket.inputs.values("trigger"))),
        _decisions(ticket.decisions.all()),
        ("report", ticket.reports.all(), "created_at"),
        ("notice", ticket.inputs.filter(trigger=None), "created_at"),
        _effects(ticket.effects.exclude(purpose__in=_MINOR_PURPOSES)),
    ]
    # The accept's Decision is stored last in its transaction, but comes first in the story.
    accepted = ticket.decisions.filter(kind=Decision.Kind.ACCEPT).values_list("created_at", flat=True).first()
    others = [Entry(accepted or ticket.created_at, "mandate", mandate)]
    if not mandate.is_active:
        others.append(Entry(mandate.end.created_at, "mandate_end", mandate.end))
    if not ticket.is_open:
        others.append(Entry(ticket.since, "end", ticket))
    return _merged(request, tables, others)


def _triggers(rows: QuerySet[Trigger]) -> EntryRows:
    return "message", messages.explainable(rows), "received_at"


def _decisions(rows: QuerySet[Decision]) -> EntryRows:
    """A backtest stores no Trigger, so its Decision brings the message that it judged."""
    message = F("evidence__case__snapshot__requests__0")
    judged = {
        f"assessed_{name}": Case(When(evidence__mode=backtest.MODE, then=KeyTextTransform(name, message)))
        for name in ("author", "text")
    }
    rows = rows.select_related("ticket", "review", "evidence").defer("evidence__case")
    return "decision", rows.annotate(**judged), "created_at"


def _effects(rows: QuerySet[Effect]) -> EntryRows:
    return "effect", rows.exclude(state=Effect.State.CANCELLED).select_related("thread"), "created_at"


def _merged(request: HttpRequest, tables: list[EntryRows], others: Iterable[Entry] = ()) -> Page[Entry]:
    until = _until(request)
    entries = []
    for kind, rows, time in tables:
        latest = (rows.filter(**{f"{time}__lte": until}) if until else rows).order_by("-pk")[: MOST_SHOWN + 1]
        entries += [Entry(getattr(row, time), kind, row) for row in reversed(list(latest))]
    entries += [entry for entry in others if not until or entry.at <= until]
    entries.sort(key=lambda entry: entry.at)
    lengths = (len(entry.row.text) if entry.kind == "message" else 0 for entry in reversed(entries[-MOST_SHOWN:]))
    fitting = max(sum(total <= ROOM_FOR_MESSAGES for total in accumulate(lengths)), 1)
    earlier, shown = entries[:-fitting], entries[-fitting:]
    diagnoses = messages.diagnoses([entry.row for entry in shown if entry.kind == "message"])
    return Page(
        [replace(entry, diagnosis=diagnoses[entry.row.id]) if entry.kind == "message" else entry for entry in shown],
        older=with_query(request, until=(earlier[-1].at - _EPOCH) // _TICK) if earlier else "",
        newest=with_query(request, until=None) if until else "",
    )


def _until(request: HttpRequest) -> datetime | None:
    with suppress(OverflowError):
        if ticks := number(request, "until"):
            return _EPOCH + ticks * _TICK
    return None
