"""People's verdicts on Decisions, and the Decisions that wait for one."""

from datetime import timedelta
from typing import Any

from django.db.models import Case, F, Min, Q, QuerySet, When
from django.utils import timezone
from django.utils.translation import gettext as _

from superagent.core.declined import Declined
from superagent.core.evals.models import Decision, Evidence
from superagent.core.quality.models import Review

WINDOW = timedelta(days=90)
SITTING = timedelta(hours=1)


def _shuffled(decision_id: Any) -> Any:
    """Returns a sort key that parts consecutive ids, so a reviewer who stops halfway has seen many Sources and days."""
    return decision_id % 65_521 * 40_503 % 65_521


def assessed() -> QuerySet[Decision]:
    """Returns the Decisions that have recent Evidence."""
    since = timezone.now() - WINDOW
    # Without the first id, PostgreSQL would read every Decision for the join.
    first = Evidence.objects.filter(created_at__gt=since).aggregate(first=Min("pk"))["first"]
    return Decision.objects.filter(id__gte=first, evidence__created_at__gt=since) if first else Decision.objects.none()


def waiting() -> QuerySet[Evidence]:
    """Returns what waits for a review: every recent accept and would-accept, and the ignores that were drawn."""
    unreviewed = Evidence.objects.filter(created_at__gt=timezone.now() - WINDOW, weight__gt=0, decision__review=None)
    return unreviewed.alias(place=_shuffled(F("decision_id"))).order_by("place", "pk")


def next_waiting(*, after: int) -> int | None:
    """Returns the id of the next Decision to review. The order wraps round, so what was skipped comes again."""
    place = _shuffled(after)
    later = Q(place__gt=place) | Q(place=place, pk__gt=after)
    in_turn = waiting().order_by(Case(When(later, then=0), default=1), F("place"), "pk")
    return in_turn.values_list("pk", flat=True).first()


def latest_by(name: str) -> Review | None:
    """Returns this person's latest Review of an assessment within the past hour, if any."""
    own = Review.objects.filter(by=name, at__gt=timezone.now() - SITTING).exclude(decision__evidence=None)
    return own.select_related("decision__thread", "started").order_by("-at").first()


def rerunnable() -> QuerySet[Evidence]:
    return Evidence.objects.filter(decision__in=Review.objects.values("decision"))


def review(decision: Decision, verdict: Review.Verdict, *, by: str, rule: str = "") -> Review:
    if rule and rule not in (known := [each.id for each in decision.policy_version.policy.rules]):
        raise Declined(_("The Policy had no such rule then. It had: %(names)s.") % {"names": ", ".join(known)})
    values = {"verdict": verdict, "rule": rule if verdict == Review.Verdict.WRONG else "", "by": by}
    return Review.objects.update_or_create(decision=decision, defaults=values)[0]


def take_back(decision: Decision) -> None:
    if Review.objects.filter(decision=decision).exclude(started=None).exists():
        raise Declined(_("Work was started from this Decision. Its verdict can be changed, but not taken back."))
    Review.objects.filter(decision=decision).delete()
