"""What waits for the day's cap, and until when."""

from datetime import datetime, timedelta

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from superagent.config.causes import Cause
from superagent.core.evals.models import Decision, Reason
from superagent.core.threads.models import Candidate
from superagent.core.tickets import spend_caps
from superagent.work.models import Work

# An older request is left to a person, so that nothing starts out of the blue.
STARTS_BY_ITSELF_WITHIN = timedelta(days=2)


def day_began_at() -> datetime:
    return timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)


def time_left() -> timedelta:
    return day_began_at() + timedelta(days=1) - timezone.now()


def holds(work: Work) -> bool:
    """Whether today's cap has put this work off."""
    return spend_caps.is_daily_cap(work.error) and work.scheduled_at >= day_began_at()


def refusals() -> QuerySet[Decision]:
    """Returns the Decisions by which the cap keeps a recent request from starting."""
    latest = Decision.objects.filter(triggers=OuterRef("pk")).order_by("-id").values("id")[:1]
    recent = Candidate.objects.filter(trigger__received_at__gt=timezone.now() - STARTS_BY_ITSELF_WITHIN)
    unstarted = recent.filter(state=Candidate.State.UNAVAILABLE).annotate(latest=Subquery(latest))
    return Decision.objects.filter(id__in=unstarted.values("latest"), reasons=[Reason.DAILY_CAP])


def remedy(cause: Cause) -> str:
    hours, minutes = divmod(int(time_left().total_seconds()) // 60, 60)
    text = _(
        "Work goes on by itself when the cap is raised, or when the day ends at 00:00 UTC, "
        "in %(hours)d h %(minutes)d min."
    )
    return Cause(cause, text % {"hours": hours, "minutes": minutes}).worded()


def setting(cause: Cause) -> str:
    return f"execution.{spend_caps.daily_cap_in(cause)['setting']}"
