"""The operators as a SourceKind. It is built in and has no settings: whoever signs in or has a token is allowed."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from django.urls import URLPattern

from sources.operator.channel import OperatorChannel
from sources.operator.threads import SCOPE, works_on
from superagent.config.fields import Table
from superagent.config.schema import SourceSettings
from superagent.core.ports.channel import Channel
from superagent.core.ports.events import Actor, Place, ThreadFacts
from superagent.core.ports.failures import Refused
from superagent.core.ports.forge import Forge, Workplace
from superagent.core.ports.source_kind import Polled, Polling, Trouble
from superagent.core.threads.models import Source


class OperatorKind:
    settings_schema: type[SourceSettings] | None = None
    account_schema: type[Table] | None = None
    is_chat = False
    lists_everyone = True

    def problems(self, sources: dict[str, Any], accounts: dict[str, Any]) -> Iterator[tuple[str, str]]:
        return iter(())

    def scopes(self, source: Any) -> Sequence[str]:
        return [SCOPE]

    def full_scopes(self, source: Any) -> Sequence[str]:
        return []

    def urls(self) -> list[URLPattern]:
        return []

    def connect(self, source: str) -> None:
        """There is nothing to look up."""

    def troubles(self) -> Iterator[Trouble]:
        return iter(())

    def alert_thread(self, source: str) -> ThreadFacts | None:
        return None

    def group_problem(self, group: str) -> str | None:
        return "the operators are not synced"

    def members(self, source: str, group: str) -> list[Actor]:
        raise Refused("The operators are not synced.")

    def replay(self, delivery: int) -> None:
        """The operators have no webhook, and so no Deliveries."""

    def polling(self, source: str) -> Polling | None:
        return None

    def poll(self, source: str, started_at: datetime, cursor: str) -> Polled:
        return Polled(cursor)

    def receives_all(self, source: str, scope: str) -> bool:
        return False

    def workplace(self, source: str, thread_key: str) -> Workplace:
        name = works_on(thread_key)
        return Source.objects.get(name=name).port.workplace(name, "")

    def references(self, text: str, workplace: Workplace) -> list[Place]:
        """Returns no Threads, because nobody outside the panel can see the operators' Threads."""
        return []

    def channel(self, source: str, thread_key: str) -> Channel:
        return OperatorChannel(source, thread_key)

    def forge(self, workplace: Workplace) -> Forge:
        raise Refused("The operators' Source has no repository of its own.")
