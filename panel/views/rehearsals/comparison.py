"""Two rehearsals side by side."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from panel.display.paging import whole_number
from panel.views.read_only import read_only
from superagent.core.declined import Declined
from superagent.core.rehearsals.comparison import Comparison
from superagent.core.rehearsals.models import BULKY, Rehearsal
from superagent.core.rehearsals.score import Score


@read_only
def compare(request: HttpRequest) -> HttpResponse:
    try:
        first, second = runs = _chosen(request.GET.getlist("runs"))
    except Declined as why:
        messages.error(request, str(why))
        return redirect("rehearsals")
    cases = [list(each.cases.defer(*BULKY, "summary")) for each in runs]
    comparison = Comparison.of(*cases)
    context = {
        "first": first,
        "second": second,
        "sides": list(zip(runs, map(Score.of, cases), comparison.shared_scores, strict=True)),
        "comparison": comparison,
        "ahead": first if comparison.resolved_alone[0] > comparison.resolved_alone[1] else second,
    }
    return render(request, "panel/rehearsals/comparison.html", context)


def _chosen(given: list[str]) -> list[Rehearsal]:
    """Returns the two rehearsals, the earlier one first. Raises Declined."""
    numbers = sorted({number for each in given if (number := whole_number(each)) is not None})
    if len(numbers) != 2:
        raise Declined(_("Pick exactly two rehearsals to compare."))
    found = Rehearsal.objects.select_related("trial").in_bulk(numbers)
    if missing := [each for each in numbers if each not in found]:
        raise Declined(_("There is no rehearsal %(number)s.") % {"number": missing[0]})
    return [found[each] for each in numbers]
