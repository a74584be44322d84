"""Where a Thread is read and answered."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Protocol

from superagent.core.ports.events import Actor, Message, ThreadFacts

MOST_ATTACHMENTS = 4  # for a model at one time


@dataclass(frozen=True)
class Outgoing:
    text: str
    key: str  # lets the Channel find the message again
    may_mention: frozenset[str] = frozenset()
    strand: str = ""  # the side conversation that it belongs in, if any
    answers: str = ""  # the handle of the message that it replies to, if any
    asks: Actor | None = None  # of a question: whom the text names with an @, and who must be notified


class Reaction(StrEnum):
    ACCEPTED = "accepted"
    NOTED = "noted"
    STOPPED = "stopped"


class Channel(Protocol):
    timeout_seconds: float

    def send(self, message: Outgoing) -> str:
        """Post the message and return its address."""

    def find(self, message: Outgoing, since: datetime) -> str | None:
        """The address of this message, if the agent itself already posted it."""

    def react(self, handle: str, reaction: Reaction) -> None:
        """Safe to repeat."""

    def read(self, limit: int) -> list[Message]:
        """The latest messages after the opening one, oldest first."""

    def describe(self) -> ThreadFacts:
        """The Thread as it is now."""

    def resolve(self, strand: str) -> None:
        """Mark a side conversation as dealt with. Safe to repeat."""

    def attachments(self, texts: Sequence[str], most: int) -> list[bytes]:
        """The first files that these messages attach as images. One that is too large or cannot be had is left out."""
