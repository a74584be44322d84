"""GitHub as a SourceKind. What calls GitHub is imported where it is used: the web process never needs PyGithub."""

from collections.abc import Iterator, Sequence

from django.urls import URLPattern, re_path

from sources.github import deliveries, views
from sources.github.objects import User
from sources.github.settings import SCOPES, AccountSettings, GitHubSettings, settings_of
from superagent.config.fields import Table
from superagent.config.schema import SourceSettings
from superagent.core.connecting import remember
from superagent.core.ports import Channel, Forge, Workplace


class GitHubKind:
    settings_schema: type[SourceSettings] = GitHubSettings
    account_schema: type[Table] | None = AccountSettings

    def problems(
        self, sources: dict[str, GitHubSettings], accounts: dict[str, AccountSettings]
    ) -> Iterator[tuple[str, str]]:
        heard: dict[tuple[str, str], str] = {}
        for name, source in sources.items():
            if source.account not in accounts:
                yield f"sources.{name}.account", f"there is no table [github.{source.account}]"
            first = heard.setdefault((source.account, source.repository.lower()), name)
            if first != name:
                yield f"sources.{name}.repository", f"the Source {first} already has {source.repository}"

    def scopes(self, source: GitHubSettings) -> Sequence[str]:
        return SCOPES

    def urls(self) -> list[URLPattern]:
        # GitHub follows no redirect, so the address works without its slash too.
        return [re_path(r"^(?P<account>[^/]+)/?$", views.webhook)]

    def connect(self, source: str) -> None:
        from sources.github.api import Api

        settings, account = settings_of(source)
        if not account.login:
            remember(source, login=Api(account).get(User, "/user").login)
        deliveries.take_deferred(source, settings.account, account)

    def receives_all(self, source: str, scope: str) -> bool:
        return scope in settings_of(source)[0].receive_all

    def workplace(self, source: str) -> Workplace:
        return Workplace(source, settings_of(source)[0].repository)

    def channel(self, source: str, thread_key: str) -> Channel:
        from sources.github.channel import GitHubChannel

        return GitHubChannel(source, thread_key)

    def forge(self, workplace: Workplace) -> Forge:
        from sources.github.forge import GitHubForge

        return GitHubForge(workplace)
