"""The values into which a Source kind translates what happens at its service."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from pydantic import BaseModel, ConfigDict

from policy.gate import Addressing


class HostWords(StrEnum):
    """The text of a request that was made without writing. A label's name would pass for the sender's word."""

    LABELLED = "(Applied the agent's label, which asks it to take on what this thread is about.)"
    ASSIGNED = "(Assigned the agent, which asks it to take on what this thread is about.)"


class Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class Actor(Value):
    """A sender, as the Source names them. The id is empty where there is none, as for a deleted account."""

    id: str
    name: str
    is_bot: bool = False
    is_agent: bool = False
    is_operator: bool = False  # the name is that of an account of the panel, and the Source does not know it


class Message(Value):
    actor: Actor
    text: str
    url: str
    at: datetime
    edited_at: datetime | None = None  # the latest moment at which the text may have changed
    about: str = ""  # what the message is attached to, like an inline comment's lines; not the author's words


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
    """A message or an edit, translated. `key` is the same however often and by whatever route the event arrives."""

    key: str
    thread: ThreadFacts
    message: Message
    scope: str
    addressing: Addressing
    handle: str  # what the Channel needs to react to this message
    remainder: str = ""  # the text without the agent's name
    sequence: int = 0  # orders a Thread's events that have the same time by the Source's clock
    is_edit: bool = False  # a new version of the message at this address; it is kept only to be withheld
    twins: tuple[str, ...] = ()  # other keys under which the same request may have been stored
    group: str = ""  # shared by the messages that were sent as one request, like the parts of a review
    strand: str = ""  # the message's side conversation, like a review thread; an answer goes there
    requests_changes: bool = False  # it is part of a review that has this verdict, whatever its words
    unconfirmed: bool = False  # someone other than the sender may have changed the text

    @property
    def is_addressed(self) -> bool:
        return self.addressing is not Addressing.NONE
