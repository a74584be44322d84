"""The Value page: what ended Tickets cost people, beside what came of them."""

from collections.abc import Callable, Sequence

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import formats
from django.utils.translation import gettext_lazy as _

from panel.display import amounts
from panel.display.chart import Bar, Chart
from panel.display.paging import with_query
from panel.views.read_only import read_only
from superagent.config.text import storable
from superagent.core.quality import attention_ledger
from superagent.core.quality.attention_ledger import LedgerLine, Tally
from superagent.core.tickets.spend_caps import MICRO

# Each cost in the ledger, with its label and its way of being written.
COSTS: dict[str, tuple[object, Callable[[float], str]]] = {
    "agent_messages": (_("Agent's messages"), amounts.tenths),
    "questions": (_("Questions"), amounts.tenths),
    "people_messages": (_("People's messages"), amounts.tenths),
    "waited_seconds": (_("Waiting for a person"), amounts.span),
    "usd": (_("Money"), lambda usd: amounts.money(usd * MICRO)),
}
UNITS = {"merged": _("Per merged pull request"), "ticket": _("Per Ticket")}


@read_only
def value(request: HttpRequest) -> HttpResponse:
    source, rule = (storable(request.GET[name]) if name in request.GET else None for name in ("source", "rule"))
    whole, *lines = attention_ledger.lines(source=source, rule=rule)
    unit = given if (given := request.GET.get("per", "")) in UNITS else "merged" if whole.tally.merged else "ticket"
    weeks = [line for line in reversed(lines) if line.week]

    def costs(tally: Tally) -> dict[str, float]:
        return (tally.per_merged if unit == "merged" else tally.per_ticket) or {}

    def written(tally: Tally) -> list[str]:
        return [write(each[name]) if (each := costs(tally)) else "–" for name, (_label, write) in COSTS.items()]

    def rows(by: str) -> list[tuple[str, str, Tally, list[str]]]:
        named = [(name, line.tally) for line in lines if (name := getattr(line, by)) is not None]
        return [(name, with_query(request, **{by: name}), tally, written(tally)) for name, tally in named]

    charts = [_chart(weeks, [costs(each.tally).get(name) for each in weeks], COSTS[name][1]) for name in COSTS]
    context = {
        "whole": whole.tally,
        "weeks": attention_ledger.WEEKS,
        "source": source,
        "rule": rule,
        "everything": with_query(request, source=None, rule=None),
        "units": [(with_query(request, per=name), label, name == unit) for name, label in UNITS.items()],
        "unit": UNITS[unit],
        "ended": _chart(weeks, [each.tally.tickets for each in weeks], amounts.tenths),
        "merged": _chart(weeks, [each.tally.merged for each in weeks], amounts.tenths),
        "merge_rate": _chart(weeks, [each.tally.merge_rate for each in weeks], amounts.percent),
        "by_proof": [(_("With a proof"), whole.tally.with_proof), (_("Without a proof"), whole.tally.without_proof)],
        "costs": list(zip([label for label, _write in COSTS.values()], written(whole.tally), charts, strict=True)),
        "by_source": rows("source"),
        "by_rule": rows("rule"),
    }
    return render(request, "panel/quality/value.html", context)


def _chart(weeks: Sequence[LedgerLine], values: Sequence[float | None], write: Callable[[float], str]) -> Chart:
    labels = [formats.date_format(each.week, "MONTH_DAY_FORMAT") for each in weeks if each.week]
    pairs = zip(labels, values, strict=True)
    return Chart(str(_("By week")), [Bar(label, n or 0, "–" if n is None else write(n)) for label, n in pairs])
