"""The Channel of an operator's Thread. The conversation is the stored Triggers and sent Effects, so nothing is sent."""

from sources.stored_channel import StoredChannel
from superagent.core.effects.actions import Say
from superagent.core.effects.models import Effect
from superagent.core.ports.events import Actor, Message

AGENT = Actor(id="", name="agent", is_agent=True)


class OperatorChannel(StoredChannel):
    def read(self, limit: int) -> list[Message]:
        thread = self._thread.get()
        messages = [trigger.message for trigger in thread.triggers.order_by("-id")[:limit]]
        said = Effect.objects.filter(thread=thread, state=Effect.State.SENT, payload__do="say").order_by("-id")
        for effect in said[:limit]:
            if isinstance(action := effect.action, Say):
                messages.append(Message(actor=AGENT, text=action.text, url="", at=effect.created_at))
        return sorted(messages, key=lambda message: message.at)[-limit:]
