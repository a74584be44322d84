"""Feishu as a SourceKind. What calls Feishu is imported where it is used: the web process never needs lark-oapi."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from django.urls import URLPattern, re_path
from django.utils.translation import gettext as _

from sources.feishu.client.bot import Bot
from sources.feishu.payloads.addresses import chat_and_root, chat_url, thread_key
from sources.feishu.settings import DIRECT, OTHER_CHATS, FeishuSettings, settings_of
from sources.feishu.setup.diagnostics import FeishuDiagnostics
from sources.feishu.setup.troubles import troubles
from sources.feishu.webhook import deliveries, views
from superagent.config.fields import Table
from superagent.config.schema import SourceSettings
from superagent.core.ports.channel import Channel
from superagent.core.ports.events import Actor, Place, ThreadFacts
from superagent.core.ports.failures import Refused
from superagent.core.ports.forge import Forge, Workplace
from superagent.core.ports.source_kind import Polled, Polling, Trouble
from superagent.core.threads.models import Delivery, Source


class FeishuKind:
    settings_schema: type[SourceSettings] | None = FeishuSettings
    account_schema: type[Table] | None = None
    is_chat = True
    lists_everyone = False
    diagnostics = FeishuDiagnostics()

    def problems(self, sources: dict[str, FeishuSettings], accounts: dict[str, Any]) -> Iterator[tuple[str, str]]:
        connected: dict[tuple[str, str], str] = {}
        for name, source in sources.items():
            yield from ((f"sources.{name}.{key}", cause) for key, cause in source.problems())
            if not source.needs_connection:
                continue
            # Feishu gives each event to just one of an app's connections.
            if (first := connected.setdefault((source.domain, source.app_id), name)) != name:
                cause = _("the Source {first} already has this app's long connection").format(first=first)
                yield f"sources.{name}.app_id", cause

    def scopes(self, source: FeishuSettings) -> Sequence[str]:
        return [*(chat.id for chat in source.chats), OTHER_CHATS, DIRECT]

    def full_scopes(self, source: FeishuSettings) -> Sequence[str]:
        return [chat.id for chat in source.chats if chat.receive == "all"]

    def urls(self) -> list[URLPattern]:
        return [re_path(r"^(?P<source>[^/]+)/?$", views.webhook)]

    def connect(self, source: str) -> None:
        from sources.feishu.connect import connect

        connect(source)

    def troubles(self) -> Iterator[Trouble]:
        return troubles()

    def alert_thread(self, source: str) -> ThreadFacts | None:
        settings = settings_of(source)
        if not (chat := settings.alert_chat):
            return None
        name, url = f"{source}/{chat}", chat_url(settings, chat)
        return ThreadFacts(thread_key(chat), name, "Alerts", url, private=True, opening=None)

    def group_problem(self, group: str) -> str | None:
        return None if re.fullmatch(r"chat:[^\s/#]+", group) else _('must be "chat:ID", like "chat:oc_5ad11d72"')

    def members(self, source: str, group: str) -> list[Actor]:
        from sources.feishu.names.lookup import members

        return members(Bot.of(source), group.removeprefix("chat:"))

    def replay(self, delivery: int) -> None:
        deliveries.replay(Delivery.objects.get(id=delivery))

    def polling(self, source: str) -> Polling | None:
        settings = settings_of(source)
        return Polling(f"{settings.domain} {settings.app_id}", settings.poll_seconds)

    def poll(self, source: str, started_at: datetime, cursor: str) -> Polled:
        from sources.feishu.polling import catch_up

        return catch_up(Bot.of(source), started_at, cursor)

    def receives_all(self, source: str, scope: str) -> bool:
        chat = settings_of(source).chat(scope)
        return chat is not None and chat.receive == "all"

    def workplace(self, source: str, thread_key: str) -> Workplace:
        settings = settings_of(source)
        chat = settings.chat(chat_and_root(thread_key)[0])
        name = (chat and chat.works_on) or settings.works_on
        return Source.objects.get(name=name).port.workplace(name, "")

    def references(self, text: str, workplace: Workplace) -> list[Place]:
        """Returns no Threads: a chat is for its members, so no link elsewhere may open it to a model."""
        return []

    def channel(self, source: str, thread_key: str) -> Channel:
        from sources.feishu.channel.channel import FeishuChannel

        return FeishuChannel(source, thread_key)

    def forge(self, workplace: Workplace) -> Forge:
        raise Refused("A Feishu Source has no repository of its own.")
