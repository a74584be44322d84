"""People's names. An event has only its sender's open_id, so names come from member lists and the directory."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from policy import versions
from sources.feishu.client.api import Api
from sources.feishu.client.bot import Bot
from sources.feishu.payloads.addresses import chat_and_root
from sources.feishu.payloads.objects import Member, User
from superagent.core.ports.events import Actor
from superagent.core.ports.failures import Gone, OutsideError, Refused
from superagent.core.threads import aliases
from superagent.core.threads.models import Trigger
from superagent.work import shared_waits

log = logging.getLogger(__name__)

RECENT = timedelta(days=1)
MOST_AT_ONCE = 50
LISTED_CHATS_EVERY = timedelta(days=7)  # at most, or each newcomer and each saved setting would cost a call per chat


def members(bot: Bot, chat: str) -> list[Actor]:
    """Returns the people in a chat, and stores their names. Feishu lists no bots."""
    pages = Api(bot.settings).pages(Member, "im/v1/chats/:chat/members", {"chat": chat}, member_id_type="open_id")
    found = {member.member_id: member.name for member in pages if member.member_id}
    aliases.learn(bot.source.name, {open_id: name for open_id, name in found.items() if name})
    return [Actor(id=open_id, name=name or open_id) for open_id, name in found.items()]


def learn_names(bot: Bot) -> None:
    """Stores the names of listed chats' members, allowed people and recent senders. Others are shown by open_id."""
    listed = {chat.id: f"feishu:names:{bot.source.name}:{chat.id}" for chat in bot.settings.chats}
    due = [chat for chat, wait in listed.items() if not shared_waits.longest(wait)]
    try:
        for chat in dict.fromkeys([*due, *_nameless(bot).values()]):
            if chat:
                with _if_permitted(chat):
                    members(bot, chat)
            if chat in due:
                shared_waits.hold(listed[chat], timezone.now() + LISTED_CHATS_EVERY, "its members were read")
        for open_id in _nameless(bot):
            name = ""
            with _if_permitted(open_id):
                name = Api(bot.settings).get(User, "contact/v3/users/:id", {"id": open_id}, user_id_type="open_id").name
            aliases.learn(bot.source.name, {open_id: name})
    except OutsideError as error:
        log.info("The names of %s are left for later: %s", bot.source.name, error)


def _nameless(bot: Bot) -> dict[str, str]:
    """Maps each person without a name to the chat where they wrote, if any. People never asked about come first."""
    source = bot.source.name
    lately = Trigger.objects.filter(source=source, received_at__gt=timezone.now() - RECENT, actor_is_bot=False)
    written = lately.filter(actor_name=F("actor_id")).order_by().values_list("actor_id", "thread__key").distinct()
    people = dict.fromkeys(versions.current().policy.of(source).allowed, "")
    people |= {sender: chat_and_root(key)[0] for sender, key in written if sender}
    known = aliases.names(source, people)
    nameless = sorted((each for each in people if not known.get(each)), key=lambda each: each in known)
    return {each: people[each] for each in nameless[:MOST_AT_ONCE]}


@contextmanager
def _if_permitted(subject: str) -> Iterator[None]:
    try:
        yield
    except (Gone, Refused) as error:
        log.debug("Feishu gave no name for %s: %s", subject, error)
