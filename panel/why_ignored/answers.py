"""The answer to "why did the agent ignore me?", for each conversation that a search names."""

from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db.models import F, Max, TextField, Value, Window
from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce, RowNumber
from django.utils import timezone
from django.utils.translation import gettext as _

from panel.display.badges import badge
from panel.display.stored_text import worded
from panel.why_ignored import deliveries, messages, named_threads, reasons
from panel.why_ignored.diagnosis import Diagnosis
from superagent.config import store
from superagent.core.causes import DeliveryCause
from superagent.core.effects.models import Effect
from superagent.core.evals.models import Decision
from superagent.core.ports.diagnostics import NamedThread, diagnostics_of, title_of
from superagent.core.threads.models import Delivery, Position, Source, Thread, Trigger
from superagent.core.tickets.models import PullRequest
from superagent.work.models import Work

MOST_HITS = 5  # for one conversation


@dataclass(frozen=True)
class Hit:
    diagnosis: Diagnosis
    trigger: Trigger | None = None
    delivery: Delivery | None = None
    backtested: Decision | None = None

    @property
    def at(self) -> datetime:
        row = self.trigger or self.delivery
        return row.received_at if row else timezone.now()


@dataclass(frozen=True)
class Answer:
    subject: NamedThread
    thread: Thread | None
    hits: list[Hit]  # newest first
    is_silence: bool = False  # nothing is known of the conversation, or of the one message


def answers(words: str) -> list[Answer]:
    rows, tables = Source.objects.order_by("name").in_bulk(), store.current().document.get("sources", {})
    if not (named := named_threads.named_by(words, rows)):
        return []
    keys, anchor = {each.key for each in named}, named[0].anchor
    sources = [each.source for each in named]
    threads = {(each.source_id, each.key): each for each in Thread.objects.filter(source__in=sources, key__in=keys)}
    found = [*_messages(list(threads.values()), anchor), *_dropped(keys, anchor)]
    found.sort(key=lambda each: each.at, reverse=True)
    tried = {} if anchor else _backtested(list(threads.values()))
    known = _known(named, list(threads.values()))
    positions = Position.objects.in_bulk(sources)
    failing = Work.objects.filter(kind__in=["connect", "poll"], key__in=sources, failures__gt=0)
    errors = dict(failing.values_list("key", "error"))

    def answer(subject: NamedThread) -> Answer:
        source = subject.source
        thread = threads.get((source, subject.key))
        later = [tried[thread.id]] if thread and thread.id in tried else []
        if own := [each for each in found if _is_about(each, subject, thread)]:
            return Answer(subject, thread, [*own[:MOST_HITS], *later])
        if diagnosis := known.get(subject.key):
            return Answer(subject, thread, [Hit(diagnosis), *later])
        silence = _silence(rows.get(source), positions.get(source), errors.get(source, ""), tables.get(source, {}))
        return Answer(subject, thread, [Hit(silence), *later], is_silence=not later)

    every = [answer(each) for each in named]
    return [each for each in every if not each.is_silence] or every


def _messages(threads: list[Thread], anchor: str) -> list[Hit]:
    rows = messages.explainable(Trigger.objects.filter(thread__in=threads, url__endswith=anchor))
    rank = Window(RowNumber(), partition_by=F("thread"), order_by="-id")
    triggers = list(rows.annotate(rank=rank).filter(rank__lte=MOST_HITS))
    diagnoses = messages.diagnoses(triggers)
    return [Hit(diagnoses[each.id], trigger=each) for each in triggers]


def _backtested(threads: list[Thread]) -> dict[int, Hit]:
    """Returns each Thread's latest backtest Decision, by the Thread's id. Only those Decisions have no Trigger."""
    latest = Decision.objects.filter(thread__in=threads, triggers=None).values("thread").annotate(last=Max("id"))
    found = {}
    for decision in Decision.objects.filter(id__in=latest.values("last")).defer("answer"):
        label, tone = badge("decision", "would_accept" if decision.would_accept else decision.kind)
        found[decision.thread_id] = Hit(Diagnosis(str(label), reasons.in_words(decision), tone), backtested=decision)
    return found


def _dropped(keys: set[str], anchor: str) -> list[Hit]:
    """Returns the dropped Deliveries that could have been a request, so not the agent's words or changes of state."""
    rows = Delivery.objects.filter(thread_key__in=keys, url__endswith=anchor).defer("payload")
    rows = rows.exclude(outcome__in=[Delivery.Outcome.STORED, Delivery.Outcome.DUPLICATE])
    if not anchor:
        of_kinds = [code for kind in settings.SOURCE_KINDS for code in diagnostics_of(kind).never_requests]
        codes = [each.stored for each in (DeliveryCause.OF_NO_TICKET, DeliveryCause.OWN_MESSAGE, *of_kinds)]
        first_code = Coalesce(KT("reason__0__code"), Value(""), output_field=TextField())
        rows = rows.alias(code=first_code).exclude(code__in=codes)
    rank = Window(RowNumber(), partition_by=F("thread_key"), order_by="-id")
    latest = rows.annotate(rank=rank).filter(rank__lte=MOST_HITS)
    return [Hit(deliveries.diagnose(each), delivery=each) for each in latest]


def _known(named: list[NamedThread], threads: list[Thread]) -> dict[str, Diagnosis]:
    """Returns what to say, by a Thread's key, of that which is known although it has left no message."""
    if anchor := named[0].anchor:
        posts = Effect.objects.filter(thread__in=threads, url__endswith=anchor)
        own = Diagnosis(_("The agent"), _("The agent wrote this message itself."), "accent")
        return dict.fromkeys(posts.values_list("thread__key", flat=True), own)
    heard = Delivery.objects.filter(thread_key__in=[each.key for each in named]).values_list("thread_key", flat=True)
    pulls = PullRequest.objects.filter(thread__in=threads).values_list("thread__key", flat=True)
    texts = {each.key: _("The agent knows this conversation, but has no message from it.") for each in threads}
    texts |= dict.fromkeys(heard.distinct(), _("Webhooks came, but none held a request."))
    texts |= dict.fromkeys(pulls, _("This is the Ticket's pull request. No message on it is stored."))
    advice = _("To ask for something, mention the agent in a new comment there.")
    return {key: Diagnosis(_("No message"), text, advice=advice) for key, text in texts.items()}


def _is_about(hit: Hit, subject: NamedThread, thread: Thread | None) -> bool:
    if hit.trigger:
        return bool(thread and hit.trigger.thread_id == thread.id)
    return bool(hit.delivery and hit.delivery.thread_key == subject.key)


def _silence(source: Source | None, position: Position | None, error: str, table: store.Document) -> Diagnosis:
    label = _("Nothing arrived")
    if not source:
        return Diagnosis(label, _("No Source has this repository."), "warn", _("Add a Source for it."), "sources")
    if not source.enabled:
        text = _("The Source %(source)s is switched off.") % {"source": source.name}
        return Diagnosis(label, text, "warn", _("Switch the Source on."), f"sources.{source.name}.enabled")
    kind = diagnostics_of(source.kind)
    connection = kind.connection_table(source.name, table)
    if error:
        text = _("No webhook came, and the Source cannot be read: %(error)s") % {"error": worded(error)}
        return Diagnosis(label, text, "bad", _("Check its credentials."), connection)
    if not (position and position.seconds):
        advice = _(
            "Check the webhook's address and secret in its recent deliveries on %(service)s, or turn polling on."
        )
        text = _("No signed webhook came, and polling is off.")
        return Diagnosis(label, text, "warn", advice % {"service": title_of(source.kind)}, f"{connection}.poll_seconds")
    text = _(
        "No signed webhook came, and polling has found nothing that addresses the agent. "
        "It looks every %(seconds)d seconds, at what was written since %(start)s."
    ) % {"seconds": position.seconds, "start": f"{position.started_at:%Y-%m-%d %H:%M} UTC"}
    advice = _(
        "Mention the agent in a new comment, outside any quote or code, or have the Source receive every message."
    )
    return Diagnosis(label, text, "", advice, kind.receiving_setting(source.name))
