"""The base of Channels whose Thread lives only in our database, so that nothing is sent. A subclass adds `read`."""

from collections.abc import Sequence
from datetime import datetime

from superagent.core.ports.channel import Outgoing, Reaction
from superagent.core.ports.events import ThreadFacts
from superagent.core.threads.models import Thread


class StoredChannel:
    timeout_seconds: float = 0

    def __init__(self, source: str, thread_key: str) -> None:
        self._thread = Thread.objects.filter(source=source, key=thread_key)

    def send(self, message: Outgoing) -> str:
        return ""

    def find(self, message: Outgoing, since: datetime) -> str | None:
        return None

    def react(self, handle: str, reaction: Reaction) -> None:
        pass

    def describe(self) -> ThreadFacts:
        return self._thread.get().facts

    def resolve(self, strand: str) -> None:
        pass

    def attachments(self, texts: Sequence[str], most: int) -> list[bytes]:
        return []
