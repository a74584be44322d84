"""The Channel of one reply chain or topic. A key without a root means the whole chat, which can only be written to."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice, takewhile

from django.utils import timezone

from sources.feishu.channel import outgoing_text
from sources.feishu.channel.history import MESSAGES, ChatHistory, known_topics
from sources.feishu.client import rate_limit
from sources.feishu.client.api import TIMEOUT_SECONDS, Api, NoTopicHere
from sources.feishu.client.bot import Bot
from sources.feishu.payloads.addresses import chat_and_root, message_url, topic_and_message
from sources.feishu.payloads.content import content_of, images_in
from sources.feishu.payloads.objects import ChatMessage, IgnoredAnswer, Payload, SentMessage
from sources.feishu.settings import DIRECT
from sources.feishu.webhook.translate import as_message
from superagent.core.effects.actions import Say
from superagent.core.effects.models import Effect
from superagent.core.ports.channel import Change, Outgoing, Reaction
from superagent.core.ports.events import Actor, Message, ThreadFacts
from superagent.core.ports.failures import Gone, OutsideError, Refused
from superagent.core.threads.models import Thread, Trigger

log = logging.getLogger(__name__)

REACTIONS = {Reaction.ACCEPTED: "OnIt", Reaction.NOTED: "THUMBSUP", Reaction.STOPPED: "OK"}
UUID_LASTS = timedelta(minutes=55)  # an hour, less a margin
CLOCK_MARGIN = timedelta(minutes=5)
MOST_SEARCHED = 1000
LEAST_SCANNED = 100  # of the whole chat, for the replies in one chain
LARGEST_IMAGE = 20 * 1024 * 1024


class FeishuChannel:
    timeout_seconds: float = TIMEOUT_SECONDS

    def __init__(self, source: str, thread_key: str) -> None:
        self._bot, self._key = Bot.of(source), thread_key
        self._chat, self._root = chat_and_root(thread_key)
        self._api = Api(self._bot.settings)
        self._history = ChatHistory(self._api, self._chat)
        self._thread = Thread.objects.filter(source=source, key=thread_key)
        self._heard = Trigger.objects.filter(thread__in=self._thread, actor_is_operator=False)
        self._said = Effect.objects.filter(thread__in=self._thread, state=Effect.State.SENT, payload__do="say")

    def send(self, message: Outgoing) -> str:
        """Replies to the message that is answered. If that is gone, to another in the Thread, or else to the chat."""
        body = {"msg_type": "text", "content": outgoing_text.content_of(message), "uuid": message.key}
        latest = self._heard.order_by("-happened_at").values_list("handle", flat=True)[:1]
        for target in dict.fromkeys(filter(None, [message.answers, self._root, *latest])):
            with suppress(Gone):
                return self._reply(target, body)
        return self._post(MESSAGES, {}, body | {"receive_id": self._chat}, receive_id_type="chat_id")

    def _reply(self, target: str, body: Payload) -> str:
        """Replies in a topic, which keeps a group quiet. In a direct chat it does so only if the person used one."""
        direct = self._heard.filter(scope=DIRECT, handle=target).first()
        path, ids = f"{MESSAGES}/:message/reply", {"message": target}
        if not direct or topic_and_message(direct.url)[0]:
            with suppress(NoTopicHere):
                return self._post(path, ids, body | {"reply_in_thread": True})
        return self._post(path, ids, body)

    def _post(self, path: str, ids: dict[str, str], body: Payload, **query: str) -> str:
        with rate_limit.paced(self._chat):
            sent = self._api.post(SentMessage, path, ids, body, **query)
        return message_url(self._bot.settings, self._chat, sent.thread_id, sent.message_id)

    def find(self, message: Outgoing, since: datetime) -> str | None:
        """For an hour Feishu drops a repeat by its uuid. After that, the history is searched for the same words."""
        if timezone.now() - since < UUID_LASTS:
            return None
        words = outgoing_text.words_of(outgoing_text.content_of(message))
        accounted_for = {topic_and_message(url)[1] for url in self._said.values_list("url", flat=True)}
        with suppress(Gone, Refused):
            for each in self._written_since(since - CLOCK_MARGIN, message.answers):
                is_own = each.sender in self._bot.ids and each.id not in accounted_for
                if is_own and outgoing_text.words_of(each.content) == words:
                    return message_url(self._bot.settings, self._chat, each.topic, each.id)
        return None

    def _written_since(self, since: datetime, answered: str) -> Iterator[ChatMessage]:
        targets = {answered, self._root} - {""}
        topics = set(known_topics(self._bot.source.name, self._key))
        for target in targets:
            with suppress(Gone):
                topics |= {found.topic} if (found := self._history.message(target)) else set()
        for topic in sorted(topics - {""}):
            yield from takewhile(lambda each: each.at >= since, islice(self._history.of_topic(topic), MOST_SEARCHED))
        # The same words in another Thread of the chat are another message.
        ours = {"", *targets, *self._heard.values_list("handle", flat=True)}
        yield from (each for each in islice(self._history.of_chat(since), MOST_SEARCHED) if each.parent in ours)

    def react(self, handle: str, reaction: Reaction) -> None:
        body = {"reaction_type": {"emoji_type": REACTIONS[reaction]}}
        self._api.post(IgnoredAnswer, f"{MESSAGES}/:message/reactions", {"message": handle}, body)

    def read(self, limit: int) -> list[Message]:
        """Returns the stored messages and what the history adds, so an unreadable history holds nothing up."""
        messages: dict[str, Message | None] = {}
        try:
            for each in self._in_history(limit):
                with suppress(ValueError):
                    content = None if each.recalled else content_of(each, self._bot.ids)
                    messages[each.id] = as_message(self._bot, each, content) if content else None
        except OutsideError as error:
            log.info("The history of %s was not read: %s", self._key, error)
        messages |= {name: stored for name, stored in self._stored(limit) if messages.get(name, stored)}
        if (thread := self._thread.first()) and thread.opening:
            messages.pop(self._root, None)
        return sorted(filter(None, messages.values()), key=lambda message: message.at)[-limit:]

    def _in_history(self, limit: int) -> Iterator[ChatMessage]:
        """Yields only this Thread's messages: the rest of the chat is not for whoever works on the Thread."""
        if not self._root:
            return
        topics, since = set(known_topics(self._bot.source.name, self._key)), None
        with suppress(Gone):
            if root := self._history.message(self._root):
                topics, since = topics | {root.topic}, root.at
                yield root
        for topic in sorted(topics - {""}):
            with suppress(Gone, Refused):
                yield from islice(self._history.of_topic(topic), limit)
        latest = islice(self._history.of_chat(since, newest_first=True), max(LEAST_SCANNED, limit))
        yield from (each for each in latest if self._root in {each.id, each.root})

    def _stored(self, limit: int) -> Iterator[tuple[str, Message]]:
        for trigger in self._heard.order_by("-happened_at")[: limit + 1]:
            yield trigger.handle, trigger.message
        agent = Actor(id=self._bot.open_id, name="agent", is_bot=True, is_agent=True)
        for effect in self._said.order_by("-id")[:limit]:
            if isinstance(action := effect.action, Say):
                said = Message(actor=agent, text=action.text, url=effect.url, at=effect.ended_at or effect.created_at)
                yield topic_and_message(effect.url)[1], said

    def changes(self, texts: Mapping[str, str]) -> dict[str, Change]:
        """Only its sender can edit a message."""
        changes = {}
        for handle, text in texts.items():
            if not (message := self._history.message(handle)):
                continue
            with suppress(ValueError):
                if (now := None if message.recalled else content_of(message, self._bot.ids).text) != text:
                    changes[handle] = Change(now, is_by_author=True)
        return changes

    def describe(self) -> ThreadFacts:
        if not (thread := self._thread.first()):
            raise Gone("Nothing was heard in this conversation.")
        return thread.facts

    def resolve(self, strand: str) -> None:
        """A chat has no side conversations."""

    def attachments(self, texts: Sequence[str], most: int) -> list[bytes]:
        files = []
        for message, key in images_in(texts)[: max(most, 0)]:
            ids = {"message": message, "key": key}
            try:
                files.append(self._api.download(f"{MESSAGES}/:message/resources/:key", ids, type="image"))
            except OutsideError as error:
                log.info("An image of %s was not read: %s", self._key, error)
        return [file for file in files if len(file) <= LARGEST_IMAGE]
