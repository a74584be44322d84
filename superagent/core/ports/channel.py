"""The interface through which one Thread is read and answered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Protocol, runtime_checkable

from superagent.core.ports.events import Actor, Message, ThreadFacts

MOST_ATTACHMENTS = 4  # the most that a model is shown at one time


@dataclass(frozen=True)
class Outgoing:
    text: str
    key: str  # an idempotency key, by which `Channel.find` recognises the message
    may_mention: frozenset[str] = frozenset()
    strand: str = ""  # the side conversation to post in, if any
    answers: str = ""  # the `Event.handle` of the message that this replies to, if any
    asks: Actor | None = None  # for a question, the person whom the text names with an @, and who must be notified


@dataclass(frozen=True)
class Change:
    """What has become of a message."""

    text: str | None  # None if it was deleted
    is_by_author: bool = False  # whether the new text is known to be its author's alone


class Reaction(StrEnum):
    ACCEPTED = "accepted"
    NOTED = "noted"
    STOPPED = "stopped"


class Channel(Protocol):
    """Reads and writes one Thread. Every failure is raised as one of the four kinds of OutsideError."""

    timeout_seconds: float

    def send(self, message: Outgoing) -> str:
        """Post the message and return its address. Nobody is notified but `asks` and the names in `may_mention`."""

    def find(self, message: Outgoing, since: datetime) -> str | None:
        """Returns the message's address if the agent itself has posted it. After None, the message is sent again."""

    def react(self, handle: str, reaction: Reaction) -> None:
        """Put a reaction on the message that has this `Event.handle`. Must be safe to repeat."""

    def read(self, limit: int) -> list[Message]:
        """Returns the latest `limit` messages after the opening one, oldest first. `limit` may be in the thousands."""

    def describe(self) -> ThreadFacts:
        """Returns the Thread's facts as they are now."""

    def resolve(self, strand: str) -> None:
        """Mark a side conversation as dealt with. Must be safe to repeat."""

    def attachments(self, texts: Sequence[str], most: int) -> list[bytes]:
        """Returns the first `most` images attached in these texts. One that is too large or unreadable is left out."""


@runtime_checkable
class Changeable(Protocol):
    """What a Channel also implements if people can edit or delete its messages."""

    def changes(self, texts: Mapping[str, str]) -> dict[str, Change]:
        """Returns those of these messages that are deleted or have another text now, each by its `Event.handle`.

        A message that merely cannot be read is not deleted: that raises an error.
        """
