"""Starting a rehearsal, stopping one, and going on with one that ended early."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from panel.accounts import actor_of
from panel.display.stored_text import worded
from panel.views.quality import trial_forms
from panel.views.rehearsals.run import can_go_on
from superagent.core.declined import Declined
from superagent.core.ports.failures import Refused
from superagent.core.quality.causes import TrialCause
from superagent.core.quality.models import Trial
from superagent.core.rehearsals import runs
from superagent.core.rehearsals.models import Rehearsal
from superagent.ops.backtests import repository_source


@require_POST
def start(request: HttpRequest) -> HttpResponse:
    form = trial_forms.RehearsalForm(request.POST)
    try:
        return _start(request, **form.values())
    except Declined as why:
        return trial_forms.refuse(request, Trial.Kind.REHEARSAL, form, why, reverse("rehearsals"))


@require_POST
def go_on(request: HttpRequest, pk: int) -> HttpResponse:
    rehearsal, form = get_object_or_404(Rehearsal, pk=pk), trial_forms.LimitForm(request.POST)
    try:
        if not (source := rehearsal.trial.source_id) or not can_go_on(rehearsal):
            raise Declined(_("This rehearsal cannot be continued from here."))
        return _start(request, source, rehearsal.last, **form.values())
    except Declined as why:
        return trial_forms.refuse(request, Trial.Kind.REHEARSAL, form, why, reverse("rehearsal", args=[pk]))


@require_POST
def stop(request: HttpRequest, pk: int) -> HttpResponse:
    runs.stop(get_object_or_404(Rehearsal, pk=pk), TrialCause.TRIAL_STOPPED_BY(by=actor_of(request.user).name))
    return redirect("rehearsal", pk)


def _start(request: HttpRequest, source: str, last: int, max_usd: float) -> HttpResponse:
    by = actor_of(request.user).name
    try:
        started = runs.start_on_source(repository_source(source), last=last, max_usd=max_usd, by=by)
    except Refused as why:
        raise Declined(worded(why)) from why
    return redirect("rehearsal", started.id)
