"""The checklist that takes a new installation to its first answered request."""

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from policy import versions
from policy.schema import Policy
from sources.operator.messages import workplaces
from superagent.config import store
from superagent.core.ports.diagnostics import diagnostics_of, title_of
from superagent.ops import audit
from superagent.ops.setup import checklist_probes, first_run, probe_runs, project_tests
from superagent.work import readiness


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    return redirect("admin:first-run" if not store.current().names("sources") else "admin:policy")


@require_safe
def checklist(request: HttpRequest) -> HttpResponse:
    stored, steps, sources = store.current(), first_run.steps(), workplaces()
    policy = versions.current().policy if sources else Policy()
    is_waiting = any(step.state == "running" for step in steps.values())
    context = {
        "steps": steps,
        "is_waiting": is_waiting,
        "is_stuck": is_waiting and not readiness.is_ready(),
        "next": next((name for name, step in steps.items() if not step.is_done), None),
        "is_offered": first_run.is_offered(),
        "model": stored.models.for_role("worker"),
        "kinds": [
            (kind, title_of(kind), steps[kind], stored.names(kind), diagnostics_of(kind).guided_setup)
            for kind in checklist_probes.repository_kinds()
        ],
        "sources": sources,
        "has_people": any(lists.allowed or lists.sync for lists in map(policy.of, sources)),
        "ticket": first_run.latest_ticket(),
    }
    template = "admin/_checklist.html" if getattr(request, "htmx", False) else "admin/first_run.html"
    return render(request, template, context)


@require_POST
def probe(request: HttpRequest, name: str) -> HttpResponse:
    if name not in probe_runs.by_name():
        raise Http404
    with transaction.atomic():
        audit.record(request.user.get_username(), "probe", name)
        probe_runs.request(name)
    return redirect("admin:first-run")


@require_POST
@transaction.atomic
def try_tests(request: HttpRequest) -> HttpResponse:
    audit.record(request.user.get_username(), "probe", "tests")
    for source in workplaces():
        project_tests.request_test_run(source)
    return redirect("admin:first-run")


@require_POST
def end(request: HttpRequest) -> HttpResponse:
    first_run.end(by=request.user.get_username())
    messages.success(request, _("The checklist is off the overview. It is still in the admin, under First run."))
    return redirect("overview")
