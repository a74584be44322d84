"""The agent's own name on GitHub: configured, or looked up once and kept with the Source."""

from sources.github.settings import AccountSettings
from superagent.core.ports.failures import RetryLater
from superagent.core.threads.models import Source


def known_login(source: Source, account: AccountSettings) -> str:
    return account.login or str(source.state.get("login", ""))


def login_of(account: AccountSettings) -> str:
    if login := known_login(Source.objects.get(name=account.source), account):
        return login
    raise RetryLater("The agent's GitHub login has not been looked up yet.")
