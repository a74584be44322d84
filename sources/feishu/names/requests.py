"""Asking for a sender's name to be looked up later. This makes no call to Feishu, so a webhook can do it."""

from django.db import transaction

from superagent.core.ports.events import Actor
from superagent.core.threads import aliases
from superagent.work.wake import wake


def ask_for_name(source: str, sender: Actor) -> None:
    """Wakes the lookup unless Feishu has already been asked about this person."""
    if sender.id and not sender.is_bot and not aliases.names(source, [sender.id]):
        with transaction.atomic():
            wake("connect", source)
