"""People's verdicts on Decisions, and their history. A verdict holds for every assessment of its message."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, Min, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from superagent.core.declined import Declined
from superagent.core.evals.models import Decision, Evidence
from superagent.core.quality.models import Review, ReviewEntry
from superagent.core.threads.thread_store import lock_threads

WINDOW = timedelta(days=90)
SITTING = timedelta(hours=1)


def assessed() -> QuerySet[Decision]:
    """Returns the Decisions that have recent Evidence."""
    since = timezone.now() - WINDOW
    # Without the first id, PostgreSQL would read every Decision for the join.
    first = Evidence.objects.filter(created_at__gt=since).aggregate(first=Min("pk"))["first"]
    return Decision.objects.filter(id__gte=first, evidence__created_at__gt=since) if first else Decision.objects.none()


def rerunnable() -> QuerySet[Evidence]:
    """Returns one case for each message that has a verdict: the latest assessment that a person reviewed."""
    reviewed = Evidence.objects.filter(decision__in=Review.objects.values("decision"))
    return reviewed.exclude(Exists(reviewed.filter(message=OuterRef("message"), pk__gt=OuterRef("pk"))))


def assessments_like(decision: Decision) -> QuerySet[Evidence]:
    """Returns all assessments of the Decision's message, its own among them."""
    return Evidence.objects.filter(message__in=Evidence.objects.filter(decision=decision).values("message"))


def history(decision: Decision) -> QuerySet[ReviewEntry]:
    """Returns each verdict on the Decision or on another assessment of its message, oldest first."""
    alike = [decision.id, *assessments_like(decision).values_list("pk", flat=True)]
    return ReviewEntry.objects.filter(decision__in=alike).select_related("decision")


def standing(decision: Decision) -> ReviewEntry | None:
    """Returns the verdict that counts for the Decision's message."""
    return history(decision).filter(taken_back_at=None).last()


def latest_by(name: str) -> ReviewEntry | None:
    """Returns the latest verdict on an assessment that this person gave within the past hour and has left standing."""
    own = ReviewEntry.objects.filter(by=name, at__gt=timezone.now() - SITTING, taken_back_at=None)
    return own.exclude(decision__evidence=None).select_related("decision__thread").last()


@transaction.atomic
def review(
    decision: Decision,
    verdict: Review.Verdict,
    *,
    by: str,
    rule: str = "",
    seen: int | None = None,
    starts: bool = False,
) -> ReviewEntry | None:
    """Store a verdict, unless it repeats this person's latest. Returns someone else's verdict that it overrules.

    `seen` is the id of the standing entry that the person had before them, or 0. No other is overruled then.
    """
    if rule and rule not in (known := [each.id for each in decision.policy_version.policy.rules]):
        text = _("The Policy had no such rule then.")
        raise Declined(text, for_programs=f"{text} It had: {', '.join(known)}.")
    lock_threads([decision.thread_id])
    rule = rule if verdict == Review.Verdict.WRONG else ""
    new, old = ReviewEntry(decision=decision, verdict=verdict, rule=rule, by=by, is_start=starts), standing(decision)
    if old and not starts and (old.decision, old.verdict, old.rule, old.by) == (decision, verdict, rule, by):
        return None
    differs = old and old.by != by and (old.worth_taking != new.worth_taking or old.rule not in {"", rule})
    if old and differs and seen not in {None, old.id}:
        text = _("%(name)s gave another verdict meanwhile, so yours was not stored. Give it again to replace theirs.")
        raise Declined(text % {"name": old.by})
    new.save()
    _apply_history(decision)
    return old if differs else None


@transaction.atomic
def take_back(decision: Decision, *, by: str, entry: int = 0) -> None:
    """Take back this person's verdict, by default their latest on the Decision. The one before it stands again."""
    lock_threads([decision.thread_id])
    own = decision.review_history.filter(Q(id=entry) if entry else Q(taken_back_at=None), by=by)
    if not (latest := own.last()):
        raise Declined(_("You have no verdict on this Decision to take back."))
    if latest.is_start:
        raise Declined(_("Work was started from this Decision. Its verdict can be changed, but not taken back."))
    own.filter(id=latest.id, taken_back_at=None).update(taken_back_at=timezone.now())
    _apply_history(decision)


def _apply_history(decision: Decision) -> None:
    """Bring the Decision's Review, and what counts for its message, up to the verdicts that stand."""
    if own := decision.review_history.filter(taken_back_at=None).values("verdict", "rule", "by", "at").last():
        Review.objects.update_or_create(decision=decision, defaults=dict(own))
    else:
        Review.objects.filter(decision=decision).delete()
    latest = standing(decision)
    worth_taking, rule = (latest.worth_taking, latest.wanted_rule) if latest else (None, "")
    assessments_like(decision).update(worth_taking=worth_taking, missed_rule=rule)
