"""The checklist that takes a new installation to its first mention."""

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from panel.why_ignored import deliveries
from panel.why_ignored.messages import diagnoses, explainable
from policy import versions
from policy.schema import Policy, handle
from sources.operator.messages import workplaces
from superagent.config import store
from superagent.core.ports.diagnostics import diagnostics_of, title_of
from superagent.core.threads.models import Candidate, Source, Trigger
from superagent.ops import audit
from superagent.ops.setup import checklist_probes, first_run, probe_runs, project_tests
from superagent.ops.setup.first_mention import Mention
from superagent.work import readiness

MOST_SOURCES_NAMED = 5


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
            (kind, title_of(kind), steps[kind], sorted(stored.names(kind)), diagnostics_of(kind))
            for kind in checklist_probes.repository_kinds()
        ],
        "sources": sources,
        "has_people": any(lists.allowed or lists.sync for lists in map(policy.of, sources)),
        "is_deaf": any(steps[name].state == "failed" for name in ["allowed", *checklist_probes.repository_kinds()]),
        "invitations": _invitations(sources, policy),
        **_what_became_of(steps["request"].mention),
    }
    template = "admin/_checklist.html" if getattr(request, "htmx", False) else "admin/first_run.html"
    return render(request, template, context)


def _invitations(sources: list[str], policy: Policy) -> list[tuple[str, list[str]]]:
    """Returns for each repository whom to mention there, and who is allowed to."""
    rows = Source.objects.filter(name__in=sources).order_by("name")[:MOST_SOURCES_NAMED]
    return [
        (
            diagnostics_of(row.kind).how_to_mention(row.name, row.state),
            sorted({*policy.of(row.name).allowed, *map(handle, policy.of(row.name).synced.values())}),
        )
        for row in rows
    ]


def _what_became_of(mention: Mention | None) -> dict[str, object]:
    if mention and mention.delivery:
        return {"delivery": mention.delivery, "diagnosis": deliveries.diagnose(mention.delivery)}
    if not mention:
        return {}
    trigger = explainable(Trigger.objects.filter(id=mention.trigger_id)).get()
    diagnosis = diagnoses([trigger])[trigger.id]
    is_stuck = diagnosis.ticket.is_open and diagnosis.ticket.is_stuck if diagnosis.ticket else False
    is_unjudged = trigger.candidate.state == Candidate.State.UNAVAILABLE
    return {"trigger": trigger, "diagnosis": diagnosis, "needs_a_person": is_stuck or is_unjudged}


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
