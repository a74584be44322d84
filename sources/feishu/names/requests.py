"""Having a sender's name looked up. This makes no call, so a webhook can do it."""

from django.db import transaction

from superagent.core.ports.events import Actor
from superagent.core.threads import aliases
from superagent.work.wake import wake


def ask_for_name(source: str, sender: Actor) -> None:
    """Once for a person, however much they write."""
    if sender.id and not sender.is_bot and not aliases.names(source, [sender.id]):
        with transaction.atomic():
            wake("connect", source)
