"""One rehearsal's page: what it is doing, its score, and its cases."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _

from panel.display import amounts
from panel.views.quality import trial_forms
from panel.views.read_only import read_only
from sources.operator.messages import workplaces
from superagent.config.causes import NEW_LINE, Cause
from superagent.core.ports.failures import Refused
from superagent.core.quality.models import Trial
from superagent.core.quality.trial_limits import MOST_USD
from superagent.core.rehearsals import runs
from superagent.core.rehearsals.causes import RehearsalCause
from superagent.core.rehearsals.models import BULKY, Case, Rehearsal
from superagent.core.rehearsals.score import Score
from superagent.ops.health.ticket_waits import Wait, WaitKind, Waits
from superagent.work.models import Work


@read_only
def rehearsal(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(Rehearsal.objects.select_related("trial"), pk=pk)
    trial, commits = shown.trial, list(shown.cases.defer(*BULKY, "summary"))
    cases = [each for each in commits if each.state != Case.State.UNPROVEN]
    has_ended_early = trial.state not in {Trial.State.RUNNING, Trial.State.DONE}
    # With the limit that it has reached, it would end again at once.
    limit = min(trial.most_usd * (2 if trial.state == Trial.State.AT_LIMIT else 1), MOST_USD)
    action = reverse("continue-rehearsal", args=[pk])
    again = trial_forms.initial(request, Trial.Kind.REHEARSAL, action, {"max_usd": f"{limit:g}"})
    context = {
        "run": shown,
        "trial": trial,
        "wait": _wait_of(shown) if trial.is_running else None,
        "has_ended_early": has_ended_early,
        "can_go_on": has_ended_early and can_go_on(shown),
        "again": trial_forms.LimitForm(initial=again),
        "found_no_fix": trial.note.has(RehearsalCause.NO_USABLE_FIX),
        "score": Score.of(cases),
        "gauge": amounts.of_trial(trial),
        "cases": cases,
        "finished": sum(each.state != Case.State.WORKING for each in cases),
        "unproven": [each for each in commits if each.state == Case.State.UNPROVEN],
        "passed_over": [
            Cause(each) for each in shown.passed_over.clauses if each not in (NEW_LINE, *trial.note.clauses)
        ],
    }
    return render(request, "panel/rehearsals/run.html", context)


def can_go_on(rehearsal: Rehearsal) -> bool:
    """Whether the panel would go on with this very rehearsal, and not pay for a new one."""
    try:
        return rehearsal.trial.source_id in workplaces() and runs.would_go_on(rehearsal)
    except Refused:
        return False


def _wait_of(rehearsal: Rehearsal) -> Wait | None:
    work = Work.objects.filter(kind=runs.KIND, key=rehearsal.work_key).first()
    wait = Waits().of_slotless(work) if work else None
    if wait and rehearsal.path and wait.kind in {WaitKind.ROLE, WaitKind.START}:
        return Wait(WaitKind.ROLE, _("Its command is not running."), _("Run the same command again to go on."))
    return wait
