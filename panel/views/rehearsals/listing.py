"""The Rehearsals page: the form that starts one, what it would measure, and the runs so far."""

from collections import defaultdict

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from panel.display.paging import number, page_of
from panel.views.quality import trial_forms
from panel.views.read_only import read_only
from sources.operator.messages import workplaces
from superagent.config import store
from superagent.config.schema import RepositorySettings
from superagent.core.quality.models import Trial
from superagent.core.rehearsals import limits
from superagent.core.rehearsals.measured_worker import MeasuredWorker
from superagent.core.rehearsals.models import Case, Rehearsal
from superagent.core.rehearsals.score import Score
from superagent.core.threads.models import Source


@read_only
def rehearsals(request: HttpRequest) -> HttpResponse:
    page = page_of(request, Rehearsal.objects.select_related("trial"))
    cases = defaultdict(list)
    for case in Case.objects.filter(rehearsal__in=page.rows).only("rehearsal", "state", "micro_usd", "tokens"):
        cases[case.rehearsal_id].append(case)
    usual = {"source": request.GET.get("source"), "last": limits.USUAL_CASES, "max_usd": limits.USUAL_USD}
    initial = trial_forms.initial(request, Trial.Kind.REHEARSAL, reverse("start-rehearsal"), usual)
    names, picked = workplaces(), Rehearsal.objects.filter(pk=number(request, "runs")).first()
    context = {
        "page": page,
        "runs": [(each, Score.of(cases[each.id])) for each in page.rows],
        "picked": picked,
        "can_compare": len(page.rows) > 1 or page.newest,
        "form": trial_forms.RehearsalForm(initial=initial),
        "workplaces": names,
        "workers": _workers(names),
    }
    return render(request, "panel/rehearsals/list.html", context)


def _workers(names: list[str]) -> list[tuple[MeasuredWorker, list[str]]]:
    """Returns what a rehearsal would measure now, with the Sources for which it would. Only their Executors differ."""
    stored = store.current()
    by_agent: dict[object, dict[str, RepositorySettings]] = defaultdict(dict)
    for source in Source.objects.filter(name__in=names).order_by("name"):
        settings = stored.table(source.port.settings_schema or RepositorySettings, "sources", source.name)
        if isinstance(settings, RepositorySettings):
            agent = stored.execution.agent_for(settings)
            by_agent[agent and (agent.acp_preset, *agent.acp_command)][source.name] = settings
    found = [(MeasuredWorker.configured_for(next(iter(each.values()))), list(each)) for each in by_agent.values()]
    return [(worker, sources) for worker, sources in found if worker]
