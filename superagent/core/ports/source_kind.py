"""The interface that each kind of Source implements."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol, cast

from django.conf import settings
from django.urls import URLPattern

from superagent.config.fields import Table
from superagent.config.schema import SourceSettings
from superagent.core.ports.channel import Channel
from superagent.core.ports.events import Actor, Place, ThreadFacts
from superagent.core.ports.failures import OutsideError
from superagent.core.ports.forge import Forge, Workplace
from superagent.core.ports.loading import load


@dataclass(frozen=True)
class Trouble:
    """A problem for the panel. Stored work whose error includes `what` is not shown as a second problem."""

    what: str
    remedy: str


@dataclass(frozen=True)
class Polling:
    stream: str  # names what is polled; when it changes, the read position is discarded
    seconds: int  # 0 while polling is off


@dataclass(frozen=True)
class Polled:
    cursor: str  # the kind's own note of how far it has read
    failure: OutsideError | None = None  # set if a part of the poll failed, and has to be read again


class SourceKind(Protocol):
    """One kind of Source. Its methods get a Source by name, and the kind reads that Source's settings itself."""

    settings_schema: type[SourceSettings] | None  # None for a built-in Source, which has its kind's name
    account_schema: type[Table] | None  # the schema of the `[<kind>.<account>]` tables, if the kind has accounts
    is_chat: bool  # a chat gets short messages and a line when a pull request ends, and its lists hold ids, not names
    lists_everyone: bool  # whether everyone who can write to the Source at all may start work

    def problems(self, sources: dict[str, Any], accounts: dict[str, Any]) -> Iterator[tuple[str, str]]:
        """Yield the key and the cause of each conflict between this kind's tables, each of which is valid by itself."""

    def scopes(self, source: Any) -> Sequence[str]:
        """Returns the rows of the admission table for a Source. Here `source` is its settings, not its name."""

    def full_scopes(self, source: Any) -> Sequence[str]:
        """Returns the scopes in which a Source receives every message. Here `source` is its settings, not its name."""

    def urls(self) -> list[URLPattern]:
        """Returns the routes of the kind's webhooks, which are served under `/webhooks/<kind>/`."""

    def connect(self, source: str) -> None:
        """Look up at the service what the settings leave out. This runs as stored work after every change of them."""

    def troubles(self) -> Iterator[Trouble]:
        """Yield what keeps this kind's Sources from working now, with no network call."""

    def alert_thread(self, source: str) -> ThreadFacts | None:
        """Returns the Thread in which this Source wants alerts about the installation's problems, or None."""

    def group_problem(self, group: str) -> str | None:
        """Returns why this value of the Policy's `sync` names no group of this kind, or None if it is valid."""

    def members(self, source: str, group: str) -> list[Actor]:
        """Returns everyone in the group. If only a part can be read, it raises an OutsideError instead."""

    def replay(self, delivery: int) -> None:
        """Translate a Delivery's kept payload again, with no network call, and record its new outcome."""

    def polling(self, source: str) -> Polling | None:
        """Returns what is polled for this Source and how often, or None if the Source cannot be polled."""

    def poll(self, source: str, started_at: datetime, cursor: str) -> Polled:
        """Pass the events since `cursor`, which is empty at first, to `intake.take`; none from before `started_at`."""

    def receives_all(self, source: str, scope: str) -> bool:
        """Returns whether the Source gets every message in this scope, even one that does not address the agent."""

    def workplace(self, source: str, thread_key: str) -> Workplace:
        """Returns the repository in which this Thread's Tickets work. An empty key asks for the Source's default."""

    def references(self, text: str, workplace: Workplace) -> list[Place]:
        """Returns this kind's Threads that the text refers to, with no network call. `#12` is in the `workplace`."""

    def channel(self, source: str, thread_key: str) -> Channel: ...

    def forge(self, workplace: Workplace) -> Forge:
        """Returns the Forge of one of this kind's repositories. A kind without repositories raises Refused."""


def source_kind(name: str) -> SourceKind:
    return cast(SourceKind, load(settings.SOURCE_KINDS[name]))
