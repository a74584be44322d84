"""Looking up what the settings leave out: the agent's name, the repository's id, and the ids of listed people."""

from contextlib import suppress
from urllib.parse import quote, urlsplit

from policy import standing, versions
from policy.schema import handle
from sources.github.client import refused_reads
from sources.github.client.agent_login import login_of
from sources.github.client.api import Api
from sources.github.client.app import App
from sources.github.payloads.objects import User
from sources.github.settings import AccountSettings, settings_of
from sources.github.webhook import deliveries
from sources.webhooks import replay_deferred
from superagent.core.ports.failures import OutsideError
from superagent.core.source_connection import store_state


def connect(source: str) -> None:
    _, account = settings_of(source)
    api = Api(account)
    refused_reads.forget(source)
    if account.app_id:
        App(account).forget_tokens()  # the installation, or its permissions, may have changed
    if not account.login:
        store_state(source, login=look_up_login(account))
    replay_deferred(source, deliveries.replay)
    api.repository_name()
    with suppress(OutsideError):  # a name that is not pinned here is pinned by its first message
        for name in standing.unpinned(versions.current().policy, source):
            if user := _user(api, name):
                standing.pin(source, name, str(user.id))


def look_up_login(account: AccountSettings) -> str:
    return App(account).slug() if account.app_id else Api(account).get(User, "/user").login


def noreply_address(account: AccountSettings) -> str:
    """Returns the address for commits. GitHub ties a commit to an App only by an address with its bot's id."""
    login, host = login_of(account), urlsplit(account.api_url)
    domain = f"users.noreply.{host.hostname if host.path.endswith('/api/v3') else 'github.com'}"
    if not account.app_id:
        return f"{login}@{domain}"
    bot = _user(Api(account), f"{login}[bot]")
    return f"{bot.id}+{login}[bot]@{domain}" if bot else f"{login}[bot]@{domain}"


def _user(api: Api, login: str) -> User | None:
    user = api.find(User, f"/users/{quote(login, safe='')}")
    return user if user and handle(user.login) == handle(login) else None
