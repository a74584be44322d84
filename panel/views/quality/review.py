"""The Review page: one Decision at a time, and the figures that come of the verdicts."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from panel.accounts import actor_of
from panel.display.paging import number, whole_number
from panel.roles import Role, role_of
from panel.views.quality import case_work
from panel.views.quality.trials import trials_context
from panel.views.read_only import read_only
from superagent.core.declined import Declined
from superagent.core.evals.models import Decision, Evidence
from superagent.core.quality import review_queue, reviews, start_now, thread_state
from superagent.core.quality.figures import TrackRecord
from superagent.core.quality.models import Review, ReviewEntry
from superagent.core.threads.models import Source
from superagent.ops.health import unassessed_sources
from superagent.work import database_outage

_CASES = Evidence.objects.select_related("decision__thread__source", "decision__ticket", "decision__policy_version")


@read_only
def queue(request: HttpRequest) -> HttpResponse:
    after, source, name = number(request, "after"), _chosen_source(request), actor_of(request.user).name
    found = review_queue.next_case(after=after, source=source, by=name)
    if role_of(request.user) >= Role.OPERATOR:
        with database_outage.tolerated():
            while found and not review_queue.reserve(found, by=name):
                found = review_queue.next_case(after=after, source=source, by=name)
    return _page(request, found and _CASES.get(pk=found.pk))


@read_only
def case(request: HttpRequest, pk: int) -> HttpResponse:
    """Show one assessment, whether or not it waits for a review. A refresh gets only what has come of its work."""
    evidence = get_object_or_404(_CASES, pk=_assessed(pk).pk)
    if not getattr(request, "htmx", False):
        return _page(request, evidence)
    template = "_last_start.html" if "last" in request.GET else "_work_refresh.html"
    return render(
        request, f"panel/quality/{template}", _case_context(request, evidence) | {"query": _source_query(request)}
    )


@require_POST
def judge(request: HttpRequest, pk: int) -> HttpResponse:
    """Store a verdict on the Decision. Naming a rule means that an ignore was wrong."""
    decision, rule, name = _assessed(pk), request.POST.get("rule", ""), actor_of(request.user).name
    verdict = Review.Verdict.WRONG if rule else request.POST.get("verdict", "")
    try:
        if verdict not in Review.Verdict.values:
            raise Declined(_("The verdict must be right or wrong."))
        overruled = reviews.review(decision, Review.Verdict(verdict), by=name, rule=rule, seen=_posted(request, "seen"))
    except Declined as why:
        return _declined(request, pk, why)
    return _next_page(request, decision, overruled)


@require_POST
def start(request: HttpRequest, pk: int) -> HttpResponse:
    decision = _assessed(pk)
    try:
        _request, overruled = start_now.start(decision, by=actor_of(request.user).name, seen=_posted(request, "seen"))
    except Declined as why:
        return _declined(request, pk, why)
    messages.success(request, _("Your request was sent. If no work comes of it, the overview will say why."))
    return _next_page(request, decision, overruled)


@require_POST
def take_back(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        reviews.take_back(_assessed(pk), by=actor_of(request.user).name, entry=_posted(request, "entry") or 0)
    except Declined as why:
        return _declined(request, pk, why)
    return _case_page(request, pk)


def _page(request: HttpRequest, evidence: Evidence | None) -> HttpResponse:
    record, source, last = TrackRecord(), _chosen_source(request), reviews.latest_by(actor_of(request.user).name)
    names = sorted({*record.sources, source} - {""})
    context = {
        "last": last,
        "last_work": last and last.is_start and case_work.of(last.decision),
        "figures": record.figures(source or None),
        "chosen": source,
        "sources": [("", _("All Sources"), None), *((name, name, None) for name in names)],
        "query": _source_query(request),
        "obstacles": unassessed_sources.obstacles(),
        **trials_context(request),
    }
    if not evidence:
        context["with_others"] = review_queue.waiting(source).values_list("pk", flat=True).first()
        return render(request, "panel/quality/review.html", context)
    with database_outage.tolerated():
        thread_state.request_look(evidence.decision.thread)
    decision = evidence.decision
    context |= _case_context(request, evidence) | {
        "snapshot": evidence.shown.snapshot,
        "rules": () if evidence.positive else decision.policy_version.policy.enabled_rules,
        "history": list(reviews.history(decision)),
    }
    return render(request, "panel/quality/review.html", context)


def _case_context(request: HttpRequest, evidence: Evidence) -> dict[str, Any]:
    standing = reviews.standing(evidence.decision)
    # A refresh must not vouch that the reader has seen a verdict that came after the page.
    seen = number(request, "seen") if "seen" in request.GET else standing.id if standing else 0
    shown = {"evidence": evidence, "decision": evidence.decision, "standing": standing}
    return shown | {"seen": seen, "work": case_work.of(evidence.decision)}


def _assessed(pk: int) -> Decision:
    return get_object_or_404(Decision.objects.exclude(evidence=None), pk=pk)


def _chosen_source(request: HttpRequest) -> str:
    given = request.GET.get("source", "")
    return given if given in (Source.objects.values_list("name", flat=True) if given else ()) else ""


def _source_query(request: HttpRequest) -> str:
    return f"?source={source}" if (source := _chosen_source(request)) else ""


def _posted(request: HttpRequest, name: str) -> int | None:
    return whole_number(request.POST.get(name, ""))


def _declined(request: HttpRequest, pk: int, why: Declined) -> HttpResponse:
    messages.error(request, str(why))
    return _case_page(request, pk)


def _case_page(request: HttpRequest, pk: int) -> HttpResponse:
    return HttpResponseRedirect(reverse("review-case", args=[pk]) + _source_query(request))


def _next_page(request: HttpRequest, decision: Decision, overruled: ReviewEntry | None) -> HttpResponse:
    if overruled:
        text = _("Your verdict replaces that of %(name)s, which stays in the case's history.")
        messages.warning(request, text % {"name": overruled.by})
    match request.POST.get("from"):
        case "thread":
            page = f"{reverse('thread', args=[decision.thread_id])}#decision-{decision.id}"
        case "ticket" if decision.ticket_id:
            page = f"{reverse('ticket', args=[decision.ticket_id])}#decision-{decision.id}"
        case _:
            query = _source_query(request)
            page = f"{reverse('review')}{query}{'&' if query else '?'}after={decision.id}"
    return HttpResponseRedirect(page)
