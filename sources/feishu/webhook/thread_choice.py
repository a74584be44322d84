"""Which Thread a message belongs to. This reads only what is stored."""

from datetime import timedelta

from django.db.models import Max, Q, QuerySet

from sources.feishu.payloads.addresses import thread_key
from sources.feishu.payloads.objects import ChatMessage
from superagent.core.effects.models import Effect
from superagent.core.threads.models import Candidate, Source, Thread, Trigger
from superagent.core.tickets.models import Subscription
from superagent.core.tickets.stage import Stage

STILL_TALKING = timedelta(hours=1)
WAITS_FOR_A_WORD = (Stage.ANSWER, Stage.BLOCKED, Stage.FAILED)


def thread_of(source: Source, message: ChatMessage, *, direct: bool, says_stop: bool) -> Thread | None:
    """Returns the message's Thread, or None if the message, or the one that it replies to, opens a new Thread."""
    whole_chat = thread_key(message.chat)  # alerts go there, and a reply to an alert is a Thread of its own
    chat = Thread.objects.filter(source=source, key__startswith=whole_chat).exclude(key=whole_chat)
    for known in filter(None, [message.id, message.root, message.parent]):
        if thread := _with_message(source, chat, known):
            return thread
    if message.root or message.parent:
        return None
    if message.topic and (thread := _with_topic(chat, message.topic)):
        return thread
    senders = chat.filter(id__in=Trigger.objects.filter(thread__in=chat, actor_id=message.sender).values("thread"))
    if says_stop:
        # Outside any topic a stop means its sender's latest work in the chat, or else the only work there.
        return under_way(senders).first() or _only(under_way(chat))
    return _continued(senders, message) if direct else None


def under_way(threads: QuerySet[Thread]) -> QuerySet[Thread]:
    """Returns the Threads with an open Ticket or a message that waits for its Eval, the last written in first."""
    working = Subscription.objects.filter(own=True, ticket__outcome="").values("thread")
    waiting = Candidate.objects.filter(state=Candidate.State.WAITING).values("thread")
    busy = threads.filter(Q(id__in=working) | Q(id__in=waiting))
    return busy.alias(written_at=Max("triggers__happened_at")).order_by("-written_at", "-id")


def _with_message(source: Source, chat: QuerySet[Thread], message: str) -> Thread | None:
    """Finds the Thread of any message: a topic can start anywhere, and a reply to the agent need not name the root."""
    if trigger := Trigger.objects.filter(source=source, key=message).select_related("thread").first():
        return trigger.thread
    said = Effect.objects.filter(thread__in=chat, url__endswith=f"/{message}").values("thread")
    return chat.filter(Q(key__endswith=f"/{message}") | Q(id__in=said)).order_by("id").first()


def _with_topic(chat: QuerySet[Thread], topic: str) -> Thread | None:
    there = Q(thread__in=chat, url__contains=f"#{topic}/")
    heard, said = Trigger.objects.filter(there).values("thread"), Effect.objects.filter(there).values("thread")
    return chat.filter(Q(id__in=heard) | Q(id__in=said)).order_by("id").first()


def _only(threads: QuerySet[Thread]) -> Thread | None:
    first_two = list(threads[:2])
    return first_two[0] if len(first_two) == 1 else None


def _continued(chat: QuerySet[Thread], message: ChatMessage) -> Thread | None:
    """Finds the Thread that a direct message continues: the latest with an open question, or else the current one."""
    own = Subscription.objects.filter(thread__in=chat, own=True, ticket__outcome="").select_related("thread")
    waiting = own.filter(ticket__stage__in=WAITS_FOR_A_WORD).order_by("-ticket__since")
    if asking := waiting.filter(ticket__stage=Stage.ANSWER).first():
        return asking.thread
    if not (latest := under_way(chat).first()):
        return None
    lately = message.at - STILL_TALKING
    heard = latest.triggers.filter(happened_at__gte=lately)
    said = Effect.objects.filter(thread=latest, ended_at__gte=lately)
    return latest if waiting.filter(thread=latest).exists() or heard.exists() or said.exists() else None
