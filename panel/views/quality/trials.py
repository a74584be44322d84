"""Backtests and reruns: starting one, watching it, and what it found."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Case, Count, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from panel.accounts import actor_of
from panel.display import amounts
from panel.display.paging import PAGE_SIZE, with_query
from panel.submissions import origin
from panel.views.quality import trial_forms
from panel.views.quality.trial_forms import BacktestForm, LimitForm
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
# What deserves a look comes first.
ORDER = ["worse", "better", "would_accept", "no_answer", "still_wrong", "ignore", "explicit", "refused", "still_right"]


def trials_context(request: HttpRequest) -> dict[str, Any]:
    """Returns the context of `_trials.html`: the forms that start a Trial, and the latest Trials."""

    def initial(kind: str) -> dict[str, str]:
        usual = {
            "days": trial_limits.USUAL_DAYS,
            "max_usd": trial_limits.USUAL_USD,
            "source": request.GET.get("source"),
        }
        return trial_forms.initial(request, kind, reverse(kind), usual)

    return {
        "workplaces": workplaces(),
        "backtest": BacktestForm(initial=initial("backtest"), auto_id="backtest-%s"),
        "rerun": LimitForm(initial=initial("rerun"), auto_id="rerun-%s"),
        "rerunnable": reviews.rerunnable()[:MOST_CASES].count(),
        "trials": _of_the_policy().order_by("-id")[:MOST_LISTED],
    }


@origin.sent_from("review")
@require_POST
def start(request: HttpRequest, kind: str) -> HttpResponse:
    is_backtest, by = kind == Trial.Kind.BACKTEST, actor_of(request.user).name
    form = (BacktestForm if is_backtest else LimitForm)(request.POST)
    try:
        given = form.values()
        started = backtests.start(**given, by=by) if is_backtest else trials.start(None, **given, by=by)
    except Declined as why:
        return trial_forms.refuse(request, kind, form, why, reverse("review"))
    return redirect("trial", started.id)


@require_POST
def stop(request: HttpRequest, pk: int) -> HttpResponse:
    stopped = get_object_or_404(_of_the_policy(), pk=pk)
    trials.stop(stopped.id, TrialCause.TRIAL_STOPPED_BY(by=actor_of(request.user).name))
    return redirect("trial", pk)


@read_only
def trial(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(Trial, pk=pk)
    if shown.kind == Trial.Kind.REHEARSAL:
        return redirect("rehearsal", pk)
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
        "again": LimitForm(initial={"max_usd": f"{shown.most_usd:g}"}),
        "outcomes": [("", _("All"), sum(counts.values())), *outcomes],
        "error": Work.objects.filter(kind=trials.KIND, key=pk).values_list("error", flat=True).first(),
    }
    return render(request, "panel/quality/trial.html", context)


def _of_the_policy() -> QuerySet[Trial]:
    """A rehearsal has pages of its own, and other stored work."""
    return Trial.objects.exclude(kind=Trial.Kind.REHEARSAL)
