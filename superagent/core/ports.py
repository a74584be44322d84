"""What the core needs from the outside, and the values that cross. Implementations are named in the settings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cache
from typing import Any, Protocol

from django.conf import settings
from django.urls import URLPattern
from django.utils.module_loading import import_string
from pydantic import BaseModel, ConfigDict

from policy.gate import Addressing
from superagent.config.fields import Table
from superagent.config.schema import RepositorySettings, SourceSettings
from superagent.work.lease import Lease


class OutsideError(Exception):
    """A Channel or a Forge failed, in one of four ways. The message is fit to show to an operator."""


class RetryLater(OutsideError):
    """Nothing happened, and it may work later."""

    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


class OutcomeUnknown(OutsideError):
    """A write may or may not have happened."""


class Gone(OutsideError):
    """The thing no longer exists, or the agent can no longer see it."""


class Refused(OutsideError):
    """It will not work until a person changes something."""


class Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class Actor(Value):
    """A sender, as the Source names them. The id is empty where there is none, as for a deleted account."""

    id: str
    name: str
    is_bot: bool = False


class Message(Value):
    actor: Actor
    text: str
    url: str
    at: datetime


@dataclass(frozen=True)
class ThreadFacts:
    key: str
    name: str
    title: str
    url: str
    private: bool
    opening: Message | None


@dataclass(frozen=True)
class Event:
    """Something that happened, translated. `key` is the same however often and by whatever route it arrives."""

    key: str
    thread: ThreadFacts
    message: Message
    scope: str
    addressing: Addressing
    handle: str  # what the Channel needs to react to this message


@dataclass(frozen=True)
class Outgoing:
    text: str
    key: str  # lets the Channel find the message again
    may_mention: frozenset[str] = frozenset()


class Reaction(StrEnum):
    ACCEPTED = "accepted"
    NOTED = "noted"


class Channel(Protocol):
    """Where one Thread is answered."""

    timeout_seconds: float

    def send(self, message: Outgoing) -> str:
        """Post the message and return its address."""

    def find(self, message: Outgoing, since: datetime) -> str | None:
        """The address of this message, if the agent itself already posted it."""

    def react(self, handle: str, reaction: Reaction) -> None:
        """Safe to repeat."""

    def read(self, limit: int) -> list[Message]:
        """The latest messages after the opening one, oldest first."""


@dataclass(frozen=True)
class Remote:
    """All that git needs to reach a repository. It never enters a sandbox."""

    url: str
    username: str
    password: str
    default_branch: str

    def __repr__(self) -> str:
        return f"Remote({self.url})"


@dataclass(frozen=True)
class Committer:
    name: str
    email: str


@dataclass(frozen=True)
class Proposal:
    branch: str
    base: str
    title: str
    body: Outgoing
    draft: bool


@dataclass(frozen=True)
class PullRequestFacts:
    thread: ThreadFacts
    draft: bool


class Forge(Protocol):
    """Speaks for one repository, and never runs git."""

    @property
    def settings(self) -> RepositorySettings: ...

    def remote(self) -> Remote: ...

    def committer(self) -> Committer: ...

    def propose(self, proposal: Proposal) -> PullRequestFacts:
        """Open the branch's pull request, or update the open one. Safe to repeat."""


@dataclass(frozen=True)
class Workplace:
    """The repository in which a Source's Tickets work, and the Source that speaks for it."""

    source: str
    repository: str


class SourceKind(Protocol):
    """One kind of Source. Sources are passed by name; the kind reads their settings itself."""

    settings_schema: type[SourceSettings]
    account_schema: type[Table] | None  # of the `[<kind>.<account>]` tables, if the kind has accounts

    def problems(self, sources: dict[str, Any], accounts: dict[str, Any]) -> Iterator[tuple[str, str]]:
        """Keys and causes of what is wrong between this kind's tables, each of which is valid by itself."""

    def scopes(self, source: Any) -> Sequence[str]:
        """The rows of the admission table for a Source with these settings."""

    def urls(self) -> list[URLPattern]:
        """Served under `/webhooks/<kind>/`."""

    def connect(self, source: str) -> None:
        """Look up what the settings leave out. Runs in a worker after every change of them."""

    def receives_all(self, source: str, scope: str) -> bool: ...

    def workplace(self, source: str) -> Workplace: ...

    def channel(self, source: str, thread_key: str) -> Channel: ...

    def forge(self, workplace: Workplace) -> Forge: ...


class Pusher(Protocol):
    def push(self, ticket_id: int, remote: Remote, *, branch: str, sha: str) -> None:
        """Move the branch forward to a commit that was checked and kept for this Ticket. Safe to repeat."""


class Said(Value):
    """A message as a model sees it."""

    author: str
    listed: bool
    text: str


class EarlierTicket(Value):
    name: str
    title: str
    state: str


class Snapshot(Value):
    """A bounded view of a Thread at one moment."""

    thread: str
    title: str
    repository: str
    conversation: tuple[Said, ...]
    tickets: tuple[EarlierTicket, ...]
    requests: tuple[Said, ...]


class Action(StrEnum):
    ACCEPT = "accept"
    IGNORE = "ignore"


@dataclass(frozen=True)
class Routing:
    action: Action
    reason: str
    title: str = ""
    scope: str = ""


class NoAnswer(Exception):
    """The model gave nothing usable. The message is fit to show to an operator."""


class Assessor(Protocol):
    def route(self, snapshot: Snapshot, actions: Sequence[Action], lease: Lease, timeout_seconds: float) -> Routing:
        """Choose one of `actions`. Raises NoAnswer, or DailyCapReached before any call."""


@cache
def _load(path: str) -> Any:
    return import_string(path)()


def source_kind(name: str) -> SourceKind:
    kind: SourceKind = _load(settings.SOURCE_KINDS[name])
    return kind


def assessor() -> Assessor:
    loaded: Assessor = _load(settings.ASSESSOR)
    return loaded


def pusher() -> Pusher:
    loaded: Pusher = _load(settings.PUSHER)
    return loaded
