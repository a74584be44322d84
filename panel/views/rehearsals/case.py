"""One case of a rehearsal: the request, the verdict, the worker's diff beside the real one, and the transcript."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django_htmx.http import HttpResponseClientRefresh

from executor.models import CaseStep
from panel.display import diff
from panel.display.transcript import Transcript
from panel.views.read_only import read_only
from superagent.core.rehearsals.models import BULKY, Case


@read_only
def case(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(Case.objects.select_related("rehearsal__trial"), pk=pk)
    context = {
        "case": shown,
        "run": shown.rehearsal,
        "has_commit": shown.judged not in {"", shown.base},
        "files": diff.files_of(shown.patch),
        "real_files": diff.files_of(shown.real_patch),
        **_transcript(shown).page(request, grows=_is_under_way(shown)),
    }
    return render(request, "panel/rehearsals/case.html", context)


@read_only
def later_steps(request: HttpRequest, pk: int, after: int) -> HttpResponse:
    """Once the case has ended, the whole page is loaded again, with its verdict and its diff."""
    shown = get_object_or_404(Case.objects.select_related("rehearsal__trial").defer(*BULKY), pk=pk)
    if not _is_under_way(shown):
        return HttpResponseClientRefresh()
    if not (steps := _transcript(shown).after(after)):
        return HttpResponse(status=204)
    return render(request, "panel/_steps.html", steps)


def _is_under_way(case: Case) -> bool:
    return case.state == Case.State.WORKING and case.rehearsal.trial.is_running


def _transcript(case: Case) -> Transcript:
    return Transcript(CaseStep.objects.filter(case=case), "later-case-steps", case.id)
