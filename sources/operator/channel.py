from collections.abc import Sequence
from datetime import datetime

from superagent.core.effects.actions import Say
from superagent.core.effects.models import Effect
from superagent.core.ports.channel import Outgoing, Reaction
from superagent.core.ports.events import Actor, Message, ThreadFacts
from superagent.core.threads.models import Thread

AGENT = Actor(id="", name="agent", is_agent=True)


class OperatorChannel:
    """The conversation is the Thread's own Triggers and sent Effects, so sending has nothing more to do."""

    timeout_seconds: float = 0

    def __init__(self, source: str, thread_key: str) -> None:
        self._thread = Thread.objects.filter(source=source, key=thread_key)

    def send(self, message: Outgoing) -> str:
        return ""

    def find(self, message: Outgoing, since: datetime) -> str | None:
        return None

    def react(self, handle: str, reaction: Reaction) -> None:
        pass

    def read(self, limit: int) -> list[Message]:
        thread = self._thread.get()
        messages = [trigger.message for trigger in thread.triggers.order_by("-id")[:limit]]
        said = Effect.objects.filter(thread=thread, state=Effect.State.SENT, payload__do="say").order_by("-id")
        for effect in said[:limit]:
            if isinstance(action := effect.action, Say):
                messages.append(Message(actor=AGENT, text=action.text, url="", at=effect.created_at))
        return sorted(messages, key=lambda message: message.at)[-limit:]

    def describe(self) -> ThreadFacts:
        return self._thread.get().facts

    def resolve(self, strand: str) -> None:
        pass

    def attachments(self, texts: Sequence[str], most: int) -> list[bytes]:
        return []
