"""The `[github.<account>]` tables, and the `[sources.<name>]` tables of kind "github"."""

import re
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field, SecretStr, field_validator

from superagent.config import store
from superagent.config.fields import Address, AnyCase, Dormant, Table, Words
from superagent.config.schema import RepositorySettings
from superagent.config.secrets import NO_SECRET, Secret

Scope = Literal["issues", "pulls", "comments", "ci"]
SCOPES: tuple[Scope, ...] = get_args(Scope)


def _login(value: str) -> str:
    login = value.removeprefix("@").removesuffix("[bot]")
    if not re.fullmatch(r"[A-Za-z0-9_-]*", login):
        raise ValueError("must be a GitHub login, like acme-agent")
    return login


def _repository(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]+/(?!\.+$)[A-Za-z0-9_.-]+", value):
        raise ValueError("must be OWNER/NAME, like acme/widgets")
    return value


class AccountSettings(Table):
    api_url: Address = "https://api.github.com"
    token: Secret
    login: Annotated[str, AfterValidator(_login)] = ""
    webhook_secret: Secret = NO_SECRET
    opening_line: str = Field("🤖 Written by an automated agent.", min_length=1, max_length=300, pattern=r"^[^\n]*$")
    commit_name: str = ""
    commit_email: str = ""
    poll_seconds: Annotated[int, Dormant] = Field(60, ge=0)
    app_id: Annotated[int | None, Dormant] = None
    private_key: Annotated[Secret, Dormant] = NO_SECRET
    merge_token: Annotated[Secret, Dormant] = NO_SECRET
    signing_key: Annotated[Secret, Dormant] = NO_SECRET

    @field_validator("token")
    @classmethod
    def _fits_a_header(cls, token: SecretStr) -> SecretStr:
        if not re.fullmatch(r"[!-~]+", token.get_secret_value()):
            raise ValueError("must be one word of ASCII characters")
        return token


class GitHubSettings(RepositorySettings):
    account: str
    repository: Annotated[str, AfterValidator(_repository)]
    receive_all: Annotated[tuple[Annotated[Scope, AnyCase], ...], Words] = ()
    label: Annotated[str, Dormant] = "superagent"


def account_named(name: str) -> AccountSettings | None:
    stored = store.current()
    return stored.table(AccountSettings, "github", name) if name in stored.names("github") else None


def settings_of(source: str) -> tuple[GitHubSettings, AccountSettings]:
    stored = store.current()
    settings = stored.table(GitHubSettings, "sources", source)
    return settings, stored.table(AccountSettings, "github", settings.account)


def source_for(account: str, repository: str) -> str | None:
    """The name of the Source that hears this repository through this account."""
    stored = store.current()
    for name in stored.names("sources"):
        if stored.document["sources"][name]["kind"] == "github":
            settings = stored.table(GitHubSettings, "sources", name)
            if settings.account == account and settings.repository.lower() == repository.lower():
                return name
    return None
