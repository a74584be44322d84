"""Taking in, from the chats' history, the messages whose events never came."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice, takewhile

from django.db.models import Max, Q
from django.utils import timezone
from pydantic import BaseModel

from sources.feishu.channel.history import ChatHistory, known_topics
from sources.feishu.client.api import Api
from sources.feishu.client.bot import Bot
from sources.feishu.names.requests import ask_for_name
from sources.feishu.payloads.addresses import chat_and_root, thread_key
from sources.feishu.payloads.objects import ChatMessage
from sources.feishu.settings import DIRECT
from sources.feishu.webhook import thread_choice
from sources.feishu.webhook.translate import scope_of, translate
from sources.webhooks import Filtered
from superagent.core import intake, polling
from superagent.core.ports.failures import Gone, OutsideError, Refused, RetryLater
from superagent.core.ports.source_kind import Polled
from superagent.core.threads.models import Thread, Trigger
from superagent.core.threads.too_old import STALE_AFTER

OVERLAP = timedelta(minutes=2)
BEFORE_LISTING = timedelta(minutes=5)
LONGEST_GAP = timedelta(days=7)
MOST_AT_ONCE = 2000
MOST_UNLISTED_CHATS = 20
REMEDY = "Give the app the scopes im:message:readonly and im:message.group_msg, or set poll_seconds = 0."


class Cursor(BaseModel):
    at: datetime
    behind: dict[str, datetime] = {}  # for each chat that was not read up to `at`, how far it was read
    listed: dict[str, str] | None = None  # what was received in each listed chat


def catch_up(bot: Bot, started_at: datetime, cursor: str) -> Polled:
    """Reads every chat from the cursor on. A chat that cannot be read keeps its place, and holds up no other."""
    if not bot.open_id:
        raise RetryLater("The bot's open_id has not been looked up yet.")
    before = Cursor.model_validate_json(cursor) if cursor else Cursor(at=started_at)
    listed: dict[str, str] = {chat.id: chat.receive for chat in bot.settings.chats}
    after = Cursor(at=timezone.now(), listed=listed)
    failure: OutsideError | None = None
    for chat, scope in _chats(bot):
        reached = before.behind.get(chat, before.at)
        if before.at > after.at + OVERLAP:  # the clock was ahead, so how far the chat was really read is unknown
            reached = min(reached, after.at - STALE_AFTER)
        if chat in listed and before.listed is not None and before.listed.get(chat) not in {listed[chat], "all"}:
            reached = max(reached, after.at - BEFORE_LISTING)  # what was ignored on purpose was not missed
        try:
            if stopped_at := _read(bot, chat, scope, max(reached - OVERLAP, started_at, after.at - LONGEST_GAP)):
                after.behind[chat] = stopped_at + OVERLAP
                failure = failure or RetryLater(f"{chat} has more messages than one poll reads.")
        except OutsideError as error:
            after.behind[chat] = reached
            # It is no problem if the bot has left a chat that nobody listed.
            if bot.settings.chat(chat) or not isinstance(error, Gone):
                failure = _explained(chat, error)
    return Polled(after.model_dump_json(), failure)


def _chats(bot: Bot) -> Iterator[tuple[str, str]]:
    """Yields each listed or lately heard chat with its scope. Feishu itself lists no direct chats."""
    chats = {chat.id: False for chat in bot.settings.chats}
    busy = thread_choice.under_way(Thread.objects.filter(source=bot.source)).order_by().values("id")
    lately = Q(received_at__gt=timezone.now() - LONGEST_GAP) | Q(thread__in=busy)
    heard = Trigger.objects.filter(lately, source=bot.source).exclude(scope__in=list(chats))
    for key, scope in heard.values_list("thread__key", "scope").alias(last=Max("id")).order_by("-last"):
        if len(chats) < len(bot.settings.chats) + MOST_UNLISTED_CHATS:
            chats[chat_and_root(key)[0]] = scope == DIRECT
    for chat, direct in chats.items():
        with suppress(Filtered):
            yield chat, scope_of(bot.settings, chat, direct=direct)


def _read(bot: Bot, chat: str, scope: str, since: datetime) -> datetime | None:
    """Takes in a chat's messages. Returns the time at which it stopped, if there were too many for one poll."""
    history = ChatHistory(Api(bot.settings), chat)
    in_chat = list(islice(history.of_chat(since), MOST_AT_ONCE))
    busy = thread_choice.under_way(Thread.objects.filter(source=bot.source, key__startswith=thread_key(chat)))
    topics = {each.topic for each in in_chat} | {t for each in busy for t in known_topics(bot.source.name, each.key)}
    in_topics: list[ChatMessage] = []
    for topic in sorted(topics - {""}):
        with suppress(Gone):
            in_topics += takewhile(lambda each: each.at >= since, islice(history.of_topic(topic), MOST_AT_ONCE))
    for message in sorted({each.id: each for each in (*in_chat, *in_topics)}.values(), key=lambda each: each.at):
        if message.at >= since:
            _take(bot, message, scope)
    return in_chat[-1].at if len(in_chat) == MOST_AT_ONCE else None


def _take(bot: Bot, message: ChatMessage, scope: str) -> None:
    try:
        event = translate(bot, message, scope)
    except (Filtered, ValueError):
        return
    if polling.is_wanted(bot.source, event) and intake.take(bot.source, event):
        ask_for_name(bot.source.name, event.message.actor)


def _explained(chat: str, error: OutsideError) -> OutsideError:
    if isinstance(error, RetryLater):
        return error
    remedy = REMEDY if isinstance(error, Refused) else "Add the bot to the chat, or take the chat off the list."
    return Refused(f"The history of {chat} cannot be read. {remedy} {error}")
