"""One kind of Source."""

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
    """Work that fails because of it has `what` in its error, and is not shown as a second problem."""

    what: str
    remedy: str


@dataclass(frozen=True)
class Polling:
    stream: str  # what is read. A position in one says nothing about another.
    seconds: int  # 0 while polling is off


@dataclass(frozen=True)
class Polled:
    cursor: str  # the kind's own note of how far it has read
    failure: OutsideError | None = None  # of a part that has to be read again


class SourceKind(Protocol):
    """Sources are passed by name; the kind reads their settings itself."""

    settings_schema: type[SourceSettings] | None  # None for a built-in Source, which has its kind's name
    account_schema: type[Table] | None  # of the `[<kind>.<account>]` tables, if the kind has accounts
    is_chat: bool  # it gets short messages and a pull request's closing line, and its lists hold ids, not names
    lists_everyone: bool  # whoever can write there at all may start work

    def problems(self, sources: dict[str, Any], accounts: dict[str, Any]) -> Iterator[tuple[str, str]]:
        """Keys and causes of what is wrong between this kind's tables, each of which is valid by itself."""

    def scopes(self, source: Any) -> Sequence[str]:
        """The rows of the admission table for a Source with these settings."""

    def full_scopes(self, source: Any) -> Sequence[str]:
        """Those of them in which it receives every message."""

    def urls(self) -> list[URLPattern]:
        """Served under `/webhooks/<kind>/`."""

    def connect(self, source: str) -> None:
        """Look up what the settings leave out. Runs in a worker after every change of them."""

    def troubles(self) -> Iterator[Trouble]:
        """What keeps this kind's Sources from working now, with no network call."""

    def alert_thread(self, source: str) -> ThreadFacts | None:
        """Where this Source wants to be told of the system's problems, if anywhere."""

    def group_problem(self, group: str) -> str | None:
        """Why this value of the Policy's `sync` names no group of this kind, if it does not."""

    def members(self, source: str, group: str) -> list[Actor]:
        """Everyone in the group, or an error: never a part of it."""

    def replay(self, delivery: int) -> None:
        """Translate a Delivery's kept payload again, with no network call, and record its new outcome."""

    def polling(self, source: str) -> Polling | None:
        """None for a Source that cannot be polled."""

    def poll(self, source: str, started_at: datetime, cursor: str) -> Polled:
        """Take in what has happened since the cursor, which is empty at first, and nothing from before the start."""

    def receives_all(self, source: str, scope: str) -> bool: ...

    def workplace(self, source: str, thread_key: str) -> Workplace: ...

    def references(self, text: str, workplace: Workplace) -> list[Place]:
        """The Threads of this kind that the text refers to, with no network call. Short forms mean the workplace's."""

    def channel(self, source: str, thread_key: str) -> Channel: ...

    def forge(self, workplace: Workplace) -> Forge: ...


def source_kind(name: str) -> SourceKind:
    return cast(SourceKind, load(settings.SOURCE_KINDS[name]))
