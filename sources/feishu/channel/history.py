"""Reading messages back. A chat's history has only the root of a topic; the rest is asked for by topic."""

from collections.abc import Iterator
from datetime import datetime

from sources.feishu.client.api import Api
from sources.feishu.payloads.addresses import topic_and_message
from sources.feishu.payloads.objects import ChatMessage, Item, Page
from superagent.core.effects.models import Effect
from superagent.core.threads.models import Trigger

MESSAGES = "im/v1/messages"


class History:
    def __init__(self, api: Api, chat: str) -> None:
        self._api, self._chat = api, chat

    def message(self, message: str) -> ChatMessage | None:
        items = self._api.get(Page[Item], f"{MESSAGES}/:message", {"message": message}).items
        return items[0].message_in(self._chat) if items else None

    def of_chat(self, since: datetime | None, *, newest_first: bool = False) -> Iterator[ChatMessage]:
        period = {"start_time": int(since.timestamp())} if since else {}
        return self._list("chat", self._chat, newest_first, **period)

    def of_topic(self, topic: str) -> Iterator[ChatMessage]:
        """Newest first: Feishu takes no time range here."""
        return (each for each in self._list("thread", topic, True) if each.topic in {topic, ""})

    def _list(self, container: str, name: str, newest_first: bool, **query: int) -> Iterator[ChatMessage]:
        order = "ByCreateTimeDesc" if newest_first else "ByCreateTimeAsc"
        items = self._api.pages(
            Item, MESSAGES, None, container_id_type=container, container_id=name, sort_type=order, **query
        )
        return (item.message_in(self._chat) for item in items)


def known_topics(source: str, thread_key: str) -> list[str]:
    """Those in which something of this Thread was heard or said."""
    there = {"thread__source": source, "thread__key": thread_key}
    urls = [*Trigger.objects.filter(**there).values_list("url"), *Effect.objects.filter(**there).values_list("url")]
    return sorted({topic_and_message(url)[0] for (url,) in urls} - {""})
