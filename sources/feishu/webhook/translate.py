"""Translating a chat message into an Event, with no network call. Events and the history both come through here."""

from policy.gate import Addressing
from sources.feishu.causes import FeishuCause
from sources.feishu.client.bot import Bot
from sources.feishu.payloads.addresses import chat_url, message_url, thread_key
from sources.feishu.payloads.content import READABLE, Content, content_of
from sources.feishu.payloads.objects import ChatMessage
from sources.feishu.settings import DIRECT, OTHER_CHATS, FeishuSettings
from sources.feishu.webhook import thread_choice
from sources.webhooks import Filtered
from superagent.config.text import shorten
from superagent.core.causes import DeliveryCause
from superagent.core.evals.stop_requests import is_bare_stop
from superagent.core.ports.events import Actor, Event, Message, ThreadFacts
from superagent.core.threads import aliases

LONGEST_TITLE = 120


def scope_of(settings: FeishuSettings, chat: str, *, direct: bool) -> str:
    if direct:
        return DIRECT
    if settings.chat(chat):
        return chat
    if settings.other_chats == "ignore":
        raise Filtered(FeishuCause.OTHER_CHAT(chat=chat))
    return OTHER_CHATS


def translate(bot: Bot, message: ChatMessage, scope: str) -> Event:
    """Returns the message's Event. Raises Filtered, and ValueError for content of the wrong shape."""
    if message.sender in bot.ids:
        raise Filtered(DeliveryCause.OWN_MESSAGE())
    if message.recalled:
        raise Filtered(FeishuCause.RECALLED())
    if message.type not in READABLE:
        raise Filtered(FeishuCause.UNREADABLE_TYPE(type=shorten(message.type, 50)))
    content = content_of(message, bot.ids)
    mention = Addressing.MENTION if content.mentions_agent else Addressing.NONE
    addressing = Addressing.DIRECT if scope == DIRECT else mention
    said = as_message(bot, message, content)
    says_stop = addressing is not Addressing.NONE and is_bare_stop(content.remainder)
    thread = thread_choice.thread_of(bot.source, message, direct=scope == DIRECT, says_stop=says_stop)
    is_late_root = thread and not thread.opening and thread.key == thread_key(message.chat, message.id)
    facts = thread.facts if thread and not is_late_root else _new_thread(bot, message, content, said)
    return Event(message.id, facts, said, scope, addressing, handle=message.id, remainder=content.remainder)


def as_message(bot: Bot, message: ChatMessage, content: Content) -> Message:
    is_agent = message.sender in bot.ids
    name = "agent" if is_agent else aliases.name_of(bot.source.name, message.sender)
    return Message(
        actor=Actor(id=message.sender, name=name, is_bot=message.by_bot, is_agent=is_agent),
        text=content.text,
        url=message_url(bot.settings, message.chat, message.topic, message.id),
        at=message.at,
    )


def _new_thread(bot: Bot, message: ChatMessage, content: Content, said: Message) -> ThreadFacts:
    root = message.root or message.parent or message.id
    name = f"{bot.source.name}/{root}"
    return ThreadFacts(
        key=thread_key(message.chat, root),
        name=name,
        title=shorten(content.title, LONGEST_TITLE) or name,
        url=chat_url(bot.settings, message.chat),
        private=True,
        opening=said if root == message.id else None,
    )
