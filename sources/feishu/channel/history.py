"""Reading messages back. A chat's history has only the root of a topic; the rest is asked for by topic."""

from collections.abc import Iterator
from datetime import datetime

from sources.feishu.client.api import Api
from sources.feishu.payloads.addresses import topic_and_message
from sources.feishu.payloads.objects import ChatMessage, HistoryItem, ItemPage
from superagent.core.effects.models import Effect
from superagent.core.threads.models import Trigger

MESSAGES = "im/v1/messages"


class ChatHistory:
    def __init__(self, api: Api, chat: str) -> None:
        self._api, self._chat = api, chat

    def message(self, message: str) -> ChatMessage | None:
        items = self._api.get(ItemPage[HistoryItem], f"{MESSAGES}/:message", {"message": message}).items
        return items[0].message_in(self._chat) if items else None

    def of_chat(self, since: datetime | None, *, newest_first: bool = False) -> Iterator[ChatMessage]:
        period = {"start_time": int(since.timestamp())} if since else {}
        return self._list("chat", self._chat, newest_first, **period)

    def of_topic(self, topic: str) -> Iterator[ChatMessage]:
        """Yields a topic's messages, newest first, because Feishu takes no time range for a topic."""
        return (each for each in self._list("thread", topic, True) if each.topic in {topic, ""})

    def _list(self, container: str, name: str, newest_first: bool, **period: int) -> Iterator[ChatMessage]:
        order = "ByCreateTimeDesc" if newest_first else "ByCreateTimeAsc"
        query = {"container_id_type": container, "container_id": name, "sort_type": order, **period}
        return (item.message_in(self._chat) for item in self._api.pages(HistoryItem, MESSAGES, None, **query))


def known_topics(source: str, thread_key: str) -> list[str]:
    """Returns the topics in which a message of this Thread was heard or said."""
    there = {"thread__source": source, "thread__key": thread_key}
    urls = [*Trigger.objects.filter(**there).values_list("url"), *Effect.objects.filter(**there).values_list("url")]
    return sorted({topic_and_message(url)[0] for (url,) in urls} - {""})
