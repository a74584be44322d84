"""The Review page: one Decision at a time, and the figures that come of the verdicts."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from panel.accounts import actor_of
from panel.display.paging import number
from panel.views.quality.trials import trials_context
from panel.views.read_only import read_only
from superagent.core.declined import Declined
from superagent.core.evals.models import Decision, Evidence
from superagent.core.quality import figures, reviews
from superagent.core.quality.models import Review
from superagent.ops import quality_actions
from superagent.ops.health import unassessed_sources

_CASES = Evidence.objects.select_related(
    "decision__thread", "decision__ticket", "decision__policy_version", "decision__review__started"
)


@read_only
def queue(request: HttpRequest) -> HttpResponse:
    return _page(request, _CASES.filter(pk=reviews.next_waiting(after=number(request, "after"))).first())


@read_only
def case(request: HttpRequest, pk: int) -> HttpResponse:
    """Show one assessment, whether or not it waits for a review."""
    return _page(request, get_object_or_404(_CASES, pk=_assessed(pk).pk))


@require_POST
def judge(request: HttpRequest, pk: int) -> HttpResponse:
    """Store a verdict on the Decision. Naming a rule means that an ignore was wrong."""
    decision, rule = _assessed(pk), request.POST.get("rule", "")
    verdict = Review.Verdict.WRONG if rule else request.POST.get("verdict", "")
    try:
        if verdict not in Review.Verdict.values:
            raise Declined(_("The verdict must be right or wrong."))
        reviews.review(decision, Review.Verdict(verdict), by=actor_of(request.user).name, rule=rule)
    except Declined as why:
        return _declined(request, pk, why)
    return _next_page(request, decision)


@require_POST
def start(request: HttpRequest, pk: int) -> HttpResponse:
    decision = _assessed(pk)
    try:
        quality_actions.start_now(decision, actor_of(request.user))
    except Declined as why:
        return _declined(request, pk, why)
    messages.success(request, _("Your request was sent."))
    return _next_page(request, decision)


@require_POST
def take_back(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        reviews.take_back(_assessed(pk))
    except Declined as why:
        return _declined(request, pk, why)
    return redirect("review-case", pk)


def _page(request: HttpRequest, evidence: Evidence | None) -> HttpResponse:
    context = {
        "evidence": evidence,
        "last": reviews.latest_by(actor_of(request.user).name),
        "figures": figures.figures(),
        "obstacles": unassessed_sources.obstacles(),
        **trials_context(),
    }
    if evidence:
        decision = evidence.decision
        rules = () if evidence.positive else decision.policy_version.policy.enabled_rules
        context |= {"decision": decision, "snapshot": evidence.shown.snapshot, "rules": rules}
    return render(request, "panel/quality/review.html", context)


def _assessed(pk: int) -> Decision:
    return get_object_or_404(Decision.objects.exclude(evidence=None), pk=pk)


def _declined(request: HttpRequest, pk: int, why: Declined) -> HttpResponse:
    messages.error(request, str(why))
    return redirect("review-case", pk)


def _next_page(request: HttpRequest, decision: Decision) -> HttpResponse:
    match request.POST.get("from"):
        case "thread":
            page = f"{reverse('thread', args=[decision.thread_id])}#decision-{decision.id}"
        case "ticket" if decision.ticket_id:
            page = f"{reverse('ticket', args=[decision.ticket_id])}#decision-{decision.id}"
        case _:
            page = f"{reverse('review')}?after={decision.id}"
    return HttpResponseRedirect(page)
