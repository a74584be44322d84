"""The needs-a-person queue. System problems are not in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import CharField, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Cast
from django.utils import timezone
from django.utils.translation import gettext as _

from executor.workspace.allowed_hosts import refused_hosts
from superagent.config import store
from superagent.config.text import shorten
from superagent.core.effects.models import Effect, Purpose
from superagent.core.evals.models import Decision
from superagent.core.ports import model_outage
from superagent.core.threads.models import Candidate, Thread
from superagent.core.tickets.evidence_record import Evidence
from superagent.core.tickets.models import HELD, Input, Report, Ticket
from superagent.core.tickets.speech import awaited_replies
from superagent.core.tickets.stage import NEEDS_A_PERSON, Stage
from superagent.work.models import Work

IDLE_SHOWN_AFTER = timedelta(hours=1)
UNSENT_SHOWN_FOR = timedelta(days=7)
LONGEST_EXCERPT = 400
# The Ticket's fields to load. Its Mandate's request and its Thread's openings are too long to parse at each refresh.
_SHOWN = ["title", "stage", "since", "question", "asked_by_host", "start_error", "at_cap", "mandate__workplace"]
_SHOWN += ["thread__name", "thread__url", "report__summary", "report__detail", "evidence__findings"]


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
    trigger: int | None = None  # the Trigger that can be evaluated again or dismissed
    refused_hosts: Sequence[str] = ()  # the hosts whose refusal may be why the Ticket cannot go on
    red_checks: Sequence[str] = ()  # the checks that fail on its pull request's head
    evidence: Evidence | None = None  # of its open pull request's head
    at_cap: bool = False  # a retry lets its Ticket spend its caps once more
    effect: int | None = None  # the Effect that can be dismissed
    report: Report | None = None  # whose summary and detail are the `summary`
    asked_by_host: bool = False

    @property
    def is_stuck(self) -> bool:
        return self.kind in {"blocked", "failed"}


def needs() -> list[Need]:
    """Returns the whole queue, newest first."""
    return newest(None)[0]


def newest(most: int | None) -> tuple[list[Need], int]:
    """Returns the newest `most` Needs, and the length of the whole queue."""
    kinds = [
        (_tickets, waiting_tickets),
        (_unavailable, _could_not_start),
        (_unanswered, _long_unanswered),
        (_unsent, _failed_effects),
    ]
    found: list[Need] = []
    total = 0
    for latest, every in kinds:
        some = list(latest(most))
        found += some
        total += every().count() if len(some) == most else len(some)
    return sorted(found, key=lambda need: need.since, reverse=True)[:most], total


def waiting_tickets() -> QuerySet[Ticket]:
    long_idle = Q(stage=Stage.IDLE, since__lt=timezone.now() - IDLE_SHOWN_AFTER)
    return Ticket.objects.filter(Q(stage__in=NEEDS_A_PERSON) | long_idle)


def _tickets(most: int | None) -> Iterator[Need]:
    latest, stored = waiting_tickets().order_by("-since").values("id")[:most], store.current()
    tickets = (
        Ticket.objects.filter(id__in=latest).select_related("thread", "report", "mandate", "evidence").only(*_SHOWN)
    )
    asked = Input.objects.filter(ticket=OuterRef("pk"), explicit=True, state=Input.State.READ).exclude(trigger__url="")
    where = Subquery(asked.order_by(*awaited_replies.READING_ORDER).reverse().values("trigger__url")[:1])
    for ticket in tickets.annotate(asked_at=where).prefetch_related("pull_requests", "refused_hosts"):
        stage, pull = Stage(ticket.stage), ticket.open_pull_request
        reported = " ".join(filter(None, [ticket.report.summary, ticket.report.detail])) if ticket.report else ""
        yield Need(
            kind=stage.removeprefix("person/"),
            label=_("Idle for over an hour") if stage is Stage.IDLE else str(stage.label),
            title=ticket.title,
            summary=ticket.start_error or ticket.question or reported,
            since=ticket.since,
            thread=ticket.thread,
            url=pull.url if pull and stage is Stage.REVIEW else ticket.asked_at or ticket.thread.url,
            ticket=ticket.id,
            refused_hosts=() if stage is Stage.REVIEW else refused_hosts(ticket, stored),
            red_checks=pull.red_checks if pull else (),
            evidence=ticket.evidence.record if pull and ticket.evidence else None,
            at_cap=ticket.at_cap,
            asked_by_host=ticket.asked_by_host,
            report=None if ticket.start_error or ticket.question else ticket.report,
        )


def _could_not_start() -> QuerySet[Candidate]:
    return Candidate.objects.filter(state=Candidate.State.UNAVAILABLE)


def _unavailable(most: int | None) -> Iterator[Need]:
    latest = Decision.objects.filter(triggers=OuterRef("pk")).order_by("-id")
    candidates = _could_not_start().select_related("thread", "trigger").order_by("-trigger__received_at")
    for candidate in candidates.annotate(why=Subquery(latest.values("explanation")[:1]))[:most]:
        yield _need_of_request(candidate, "unavailable", _("Could not start"), candidate.why)


def _need_of_request(candidate: Candidate, kind: str, label: str, summary: str, ticket: int | None = None) -> Need:
    thread, trigger = candidate.thread, candidate.trigger
    return Need(kind, label, thread.title, summary, trigger.received_at, thread, trigger.url, ticket, candidate.pk)


def _owning_inputs() -> QuerySet[Input]:
    return Input.objects.filter(trigger=OuterRef("pk"), owned=True, state__in=HELD)


def _long_unanswered() -> QuerySet[Candidate]:
    """Returns the requests that are long unanswered, but not those of an open Ticket, unless it cannot get a turn.

    Those that wait for a model are left out, as one system problem stands for them all.
    """
    for_model = model_outage.waiting()
    failing = Work.objects.filter(failures__gt=0).exclude(id__in=[each.id for each in for_model])
    cannot_run = failing.filter(kind="turn", key=Cast(OuterRef("ticket"), CharField()))
    in_hand = _owning_inputs().exclude(ticket__stage="").exclude(Exists(cannot_run), ticket__stage=Stage.QUEUED)
    long_ago = timezone.now() - IDLE_SHOWN_AFTER
    owed = awaited_replies.all_owed().filter(~Exists(in_hand), trigger__received_at__lt=long_ago)
    held = Q(state=Candidate.State.WAITING, thread__in=[each.key for each in for_model if each.kind == "eval"])
    return owed.exclude(held).exclude(state=Candidate.State.UNAVAILABLE)


def _unanswered(most: int | None) -> Iterator[Need]:
    owed = _long_unanswered().select_related("thread", "trigger").order_by("-trigger__received_at")
    for candidate in owed.annotate(owner=Subquery(_owning_inputs().values("ticket")[:1]))[:most]:
        excerpt = shorten(candidate.trigger.text, LONGEST_EXCERPT)
        yield _need_of_request(candidate, "unanswered", _("Unanswered for over an hour"), excerpt, candidate.owner)


def _failed_effects() -> QuerySet[Effect]:
    # A failed publication blocks its Ticket, which is in the queue already. A lost reaction is worth nobody's time.
    failed = Effect.objects.filter(state=Effect.State.FAILED, ended_at__gt=timezone.now() - UNSENT_SHOWN_FOR)
    left_out = [Purpose.PUBLICATION, Purpose.REACTION, Purpose.REVIEW_REQUEST, Purpose.RERUN]
    return failed.filter(dismissed=False).exclude(purpose__in=left_out)


def _unsent(most: int | None) -> Iterator[Need]:
    for effect in _failed_effects().select_related("thread").order_by("-ended_at")[:most]:
        yield Need(
            kind="unsent",
            label=_("Auto-merge not changed") if effect.purpose == Purpose.MERGE else _("Message not sent"),
            title=effect.thread.title,
            summary=effect.error,
            since=effect.ended_at or effect.created_at,
            thread=effect.thread,
            url=effect.thread.url,
            ticket=effect.ticket_id,
            effect=effect.id,
        )
