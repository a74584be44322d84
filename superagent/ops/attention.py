"""The needs-a-person queue. System problems are not in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import OuterRef, Q, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from superagent.core.effects.models import Effect, Purpose
from superagent.core.evals.models import Decision
from superagent.core.threads.models import Candidate, Thread
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.stage import NEEDS_A_PERSON, Stage

IDLE_SHOWN_AFTER = timedelta(hours=1)
UNSENT_SHOWN_FOR = timedelta(days=7)


@dataclass(frozen=True)
class Need:
    kind: str
    label: str
    title: str
    summary: str
    since: datetime
    thread: Thread
    url: str  # where a person goes to deal with it
    ticket: int | None = None


def needs() -> list[Need]:
    """Newest first."""
    return sorted([*_tickets(), *_unavailable(), *_unsent()], key=lambda need: need.since, reverse=True)


def _tickets() -> Iterator[Need]:
    long_idle = Q(stage=Stage.IDLE, since__lt=timezone.now() - IDLE_SHOWN_AFTER)
    tickets = Ticket.objects.filter(Q(stage__in=NEEDS_A_PERSON) | long_idle).select_related(
        "thread", "report", "request"
    )
    for ticket in tickets.prefetch_related("pull_requests"):
        stage, pull = Stage(ticket.stage), ticket.pull_request
        reported = " ".join(filter(None, [ticket.report.summary, ticket.report.detail])) if ticket.report else ""
        yield Need(
            kind=stage.removeprefix("person/"),
            label=_("Idle for over an hour") if stage is Stage.IDLE else str(stage.label),
            title=ticket.title,
            summary=ticket.delivery_error or ticket.question or reported,
            since=ticket.since,
            thread=ticket.thread,
            url=pull.url if pull and stage is Stage.REVIEW else ticket.request.url,
            ticket=ticket.id,
        )


def _unavailable() -> Iterator[Need]:
    latest = Decision.objects.filter(triggers=OuterRef("pk")).order_by("-id")
    candidates = Candidate.objects.filter(state=Candidate.State.UNAVAILABLE).select_related("thread", "trigger")
    for candidate in candidates.annotate(why=Subquery(latest.values("explanation")[:1])):
        yield Need(
            kind="unavailable",
            label=_("Could not start"),
            title=candidate.thread.title,
            summary=candidate.why,
            since=candidate.trigger.received_at,
            thread=candidate.thread,
            url=candidate.trigger.url,
        )


def _unsent() -> Iterator[Need]:
    # A failed publication blocks its Ticket, which is in the queue already. A lost reaction is worth nobody's time.
    failed = Effect.objects.filter(state=Effect.State.FAILED, ended_at__gt=timezone.now() - UNSENT_SHOWN_FOR)
    for effect in failed.exclude(purpose__in=[Purpose.PUBLICATION, Purpose.REACTION]).select_related("thread"):
        yield Need(
            kind="unsent",
            label=_("Message not sent"),
            title=effect.thread.title,
            summary=effect.error,
            since=effect.ended_at or effect.created_at,
            thread=effect.thread,
            url=effect.thread.url,
            ticket=effect.ticket_id,
        )
