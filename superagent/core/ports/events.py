"""What a Source hears."""

from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel, ConfigDict

from policy.gate import Addressing


class Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class Actor(Value):
    """A sender, as the Source names them. The id is empty where there is none, as for a deleted account."""

    id: str
    name: str
    is_bot: bool = False
    is_agent: bool = False


class Message(Value):
    actor: Actor
    text: str
    url: str
    at: datetime
    edited_at: datetime | None = None  # the latest moment at which the text may have changed
    about: str = ""  # what it is attached to, like the lines of an inline comment. Not the author's words.


@dataclass(frozen=True)
class Place:
    """Where a Thread is, whether or not it is stored."""

    source: str
    key: str


@dataclass(frozen=True)
class ThreadFacts:
    key: str
    name: str
    title: str
    url: str
    private: bool
    opening: Message | None
    closed_at: datetime | None = None


@dataclass(frozen=True)
class Event:
    """Something that happened, translated. `key` is the same however often and by whatever route it arrives."""

    key: str
    thread: ThreadFacts
    message: Message
    scope: str
    addressing: Addressing
    handle: str  # what the Channel needs to react to this message
    remainder: str = ""  # the text without the agent's name
    sequence: int = 0  # orders a Thread's events where the Source's clock is too coarse to
    is_edit: bool = False  # of the message at its address. It asks for nothing, and is kept only to be withheld.
    twins: tuple[str, ...] = ()  # other keys under which the same request may have been stored
    group: str = ""  # shared by the messages that were sent as one request, like the parts of a review
    strand: str = ""  # the side conversation that it is in, like a review thread. An answer goes there.
    unconfirmed: bool = False  # someone other than its actor may have changed the text

    @property
    def is_addressed(self) -> bool:
        return self.addressing is not Addressing.NONE
