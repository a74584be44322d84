"""Backtests and reruns: starting one, watching it, and what it found."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Case, Count, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from panel.accounts import actor_of
from panel.display import amounts
from panel.display.paging import PAGE_SIZE, with_query
from panel.submissions import origin, unsent
from panel.typed_numbers import NumberField
from panel.views.read_only import read_only
from sources.operator.messages import workplaces
from superagent.core.declined import Declined
from superagent.core.quality import reviews, trial_limits, trials
from superagent.core.quality.causes import TrialCause
from superagent.core.quality.models import Finding, Trial
from superagent.core.quality.rerun import MOST_CASES
from superagent.ops import backtests
from superagent.work.models import Work

MOST_LISTED = 10
LONGEST_TYPED = 50
# What deserves a look comes first.
ORDER = ["worse", "better", "would_accept", "no_answer", "still_wrong", "ignore", "explicit", "refused", "still_right"]


class RerunForm(forms.Form):
    max_usd = NumberField(label=_("Limit, in dollars"), min_value=0, max_value=trial_limits.MOST_USD)


class BacktestForm(RerunForm):
    source = forms.CharField(label=_("Source"))
    days = NumberField(whole=True, label=_("Days"), min_value=1, max_value=trial_limits.MOST_DAYS)

    field_order = ["source", "days", "max_usd"]


def trials_context(request: HttpRequest) -> dict[str, Any]:
    """Returns the context of `_trials.html`: the forms that start a Trial, and the latest Trials."""

    def initial(kind: str) -> dict[str, str]:
        usual = {
            "days": trial_limits.USUAL_DAYS,
            "max_usd": trial_limits.USUAL_USD,
            "source": request.GET.get("source"),
        }
        refused = {name: request.GET.get(f"{kind}-{name}", str(value)) for name, value in usual.items()}
        return refused | unsent.take_initial(request, reverse(kind))

    return {
        "workplaces": workplaces(),
        "backtest": BacktestForm(initial=initial("backtest"), auto_id="backtest-%s"),
        "rerun": RerunForm(initial=initial("rerun"), auto_id="rerun-%s"),
        "rerunnable": reviews.rerunnable()[:MOST_CASES].count(),
        "trials": Trial.objects.order_by("-id")[:MOST_LISTED],
    }


@origin.sent_from("review")
@require_POST
def start(request: HttpRequest, kind: str) -> HttpResponse:
    is_backtest, by = kind == Trial.Kind.BACKTEST, actor_of(request.user).name
    form = (BacktestForm if is_backtest else RerunForm)(request.POST)
    try:
        if not form.is_valid():
            raise Declined(" ".join(f"{field.label}: {error}" for field in form for error in field.errors))
        given = form.cleaned_data
        started = backtests.start(**given, by=by) if is_backtest else trials.start(None, **given, by=by)
    except Declined as why:
        messages.error(request, str(why))
        typed = {f"{kind}-{name}": request.POST.get(name, "")[:LONGEST_TYPED] for name in form.fields}
        return redirect(reverse("review", query=typed))
    return redirect("trial", started.id)


@require_POST
def stop(request: HttpRequest, pk: int) -> HttpResponse:
    trials.stop(get_object_or_404(Trial, pk=pk).id, TrialCause.TRIAL_STOPPED_BY(by=actor_of(request.user).name))
    return redirect("trial", pk)


@read_only
def trial(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(Trial, pk=pk)
    counts = dict(shown.findings.values_list("outcome").annotate(Count("id")).order_by())
    chosen = given if (given := request.GET.get("outcome", "")) in ORDER else ""
    rows = shown.findings.filter(outcome=chosen) if chosen else shown.findings.all()
    rank = Case(*(When(outcome=outcome, then=place) for place, outcome in enumerate(ORDER)))
    rows = rows.select_related("decision__evidence")
    rows = rows.defer("decision__answer", "decision__evidence__case").order_by(rank, "id")
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    outcomes = [(each, Finding.Outcome(each).label, counts[each]) for each in ORDER if each in counts]
    context = {
        "trial": shown,
        "found": sum(counts.values()),
        "gauge": amounts.of_trial(shown),
        "findings": page,
        "earlier": page.has_previous() and with_query(request, page=page.number - 1),
        "later": page.has_next() and with_query(request, page=page.number + 1),
        "chosen": chosen,
        "obstacles": [*backtests.assumptions(shown), *backtests.obstacles(shown)],
        "again": RerunForm(initial={"max_usd": f"{shown.most_usd:g}"}),
        "outcomes": [("", _("All"), sum(counts.values())), *outcomes],
        "error": Work.objects.filter(kind=trials.KIND, key=pk).values_list("error", flat=True).first(),
    }
    return render(request, "panel/quality/trial.html", context)
