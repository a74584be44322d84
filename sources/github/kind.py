"""GitHub as a SourceKind. What calls GitHub is imported where it is used: the web process never needs PyGithub."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from django.urls import URLPattern, re_path
from django.utils.translation import gettext as _

from sources.github.client import lost_access, rate_limits
from sources.github.payloads.references import references
from sources.github.settings import SCOPES, AccountSettings, GitHubSettings, account_named, as_configured, settings_of
from sources.github.setup.diagnostics import GitHubDiagnostics
from sources.github.webhook import default_branch_ci, deliveries, views
from superagent.config import store
from superagent.config.causes import Cause
from superagent.config.fields import Table
from superagent.config.schema import SourceSettings
from superagent.core import allowed_list_sync
from superagent.core.ports.channel import Channel
from superagent.core.ports.events import Actor, Place, ThreadFacts
from superagent.core.ports.forge import Forge, Workplace
from superagent.core.ports.source_kind import Polled, Polling, Trouble
from superagent.core.threads.models import Delivery


class GitHubKind:
    settings_schema: type[SourceSettings] | None = GitHubSettings
    account_schema: type[Table] | None = AccountSettings
    is_chat = False
    lists_everyone = False
    diagnostics = GitHubDiagnostics()

    def problems(
        self, sources: dict[str, GitHubSettings], accounts: dict[str, AccountSettings]
    ) -> Iterator[tuple[str, str]]:
        for name, account in accounts.items():
            yield from ((f"github.{name}.{key}", cause) for key, cause in account.credential_problems())
        heard: dict[tuple[str, str], str] = {}
        for name, source in sources.items():
            if source.account not in accounts:
                cause = _("there is no table [github.{account}]").format(account=source.account)
                yield f"sources.{name}.account", cause
            if not source.enabled:  # its name may have gone to another repository
                continue
            if (first := heard.setdefault((source.account, source.repository.lower()), name)) != name:
                cause = _("the Source {first} already has {repository}")
                yield f"sources.{name}.repository", cause.format(first=first, repository=source.repository)

    def scopes(self, source: GitHubSettings) -> Sequence[str]:
        return SCOPES

    def full_scopes(self, source: GitHubSettings) -> Sequence[str]:
        return source.receive_all

    def urls(self) -> list[URLPattern]:
        # GitHub follows no redirect, so the address works without its slash too.
        return [re_path(r"^(?P<account>[^/]+)/?$", views.webhook)]

    def connect(self, source: str) -> None:
        from sources.github.connect import connect

        connect(source)

    def troubles(self) -> Iterator[Trouble]:
        yield from (lost := list(lost_access.troubles()))
        unread = allowed_list_sync.troubles("github")
        yield from (each for each in unread if not any(Cause(each.remedy).includes(other.what) for other in lost))
        for name in store.current().names("github"):
            if account := account_named(name):
                yield from rate_limits.troubles(account)

    def alert_thread(self, source: str) -> ThreadFacts | None:
        return None

    def group_problem(self, group: str) -> str | None:
        is_group = re.fullmatch(r"writers|team:[\w-]+/(?!\.+$)[\w.-]+", group, re.ASCII)
        return None if is_group else _('must be "writers" or "team:ORG/SLUG"')

    def members(self, source: str, group: str) -> list[Actor]:
        from sources.github.setup.group_members import members

        return members(source, group)

    def replay(self, delivery: int) -> None:
        deliveries.replay(Delivery.objects.get(id=delivery))

    def polling(self, source: str) -> Polling | None:
        settings, account = settings_of(source)
        return Polling(f"{account.api_url} {settings.repository.lower()}", account.poll_seconds)

    def poll(self, source: str, started_at: datetime, cursor: str) -> Polled:
        from sources.github.polling.poll import Poll

        return Poll(source).run(started_at, cursor)

    def receives_all(self, source: str, scope: str) -> bool:
        return scope in as_configured(source).receive_all

    def workplace(self, source: str, thread_key: str) -> Workplace:
        return Workplace(source, settings_of(source)[0].repository)

    def references(self, text: str, workplace: Workplace) -> list[Place]:
        return references(text, workplace)

    def channel(self, source: str, thread_key: str) -> Channel:
        from sources.github.channel.channel import GitHubChannel

        channel = default_branch_ci.RunChannel if default_branch_ci.is_thread(thread_key) else GitHubChannel
        return channel(source, thread_key)

    def forge(self, workplace: Workplace) -> Forge:
        from sources.github.forge.forge import GitHubForge

        return GitHubForge(workplace)
