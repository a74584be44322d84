"""Showing a model the start of a long message, with an id under which a worker can read all of it."""

import hashlib
from dataclasses import dataclass

from superagent.config.redaction import redact
from superagent.config.text import shorten
from superagent.core.ports.events import Message
from superagent.core.ports.snapshot import Said
from superagent.core.threads.models import Trigger


@dataclass(frozen=True)
class Room:
    """How much of a conversation is shown. Lengths are in characters."""

    messages: int  # after the opening
    each: int
    opening: int
    spare: int = 0  # for messages that are longer than `each`, the latest first


def message_id(message: Message) -> str:
    """Returns an id for this version of the message, the same whether it was stored or is read from its Channel."""
    return hashlib.sha256(f"{message.url}\n{message.text}".encode()).hexdigest()[:10]


def said(message: Message, *, listed: bool, longest: int | None = None) -> Said:
    """Returns the message as a model sees it. It is redacted before it is cut, as half a secret would be missed."""
    actor, text, about = message.actor, message.text, message.about
    whole = Said(author=actor.name, listed=listed, by_agent=actor.is_agent, text=text, about=about)
    if longest is None or max(len(text), len(about)) <= longest:
        return whole
    start = {"text": shorten(redact(text), longest), "about": shorten(redact(about), longest)}
    return whole.model_copy(update=start | {"cut": message_id(message)})


def of_trigger(trigger: Trigger, *, listed: bool, longest: int | None = None) -> Said:
    shown = said(trigger.message, listed=listed, longest=longest)
    return shown.model_copy(update={"author": author_of(trigger), "trigger": trigger.id})


def author_of(trigger: Trigger) -> str:
    """An operator's account is private to the panel, and a worker may repeat any name in the Thread."""
    return "an operator" if trigger.actor_is_operator else trigger.sender_name
