"""The `[github.<account>]` tables, and the `[sources.<name>]` tables of kind "github"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Literal, Self, get_args

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from django.utils.translation import gettext
from pydantic import AfterValidator, Field, PrivateAttr, SecretStr, field_validator

from sources.github import repository_identity
from sources.github.signing_key import usable_for_signing
from superagent.config import store
from superagent.config.fields import MULTILINE, Address, AnyCase, OptionalAddress, Table, Words, names_in
from superagent.config.fields import gettext_noop as _
from superagent.config.schema import RepositorySettings
from superagent.config.secrets import NO_SECRET, Secret

Scope = Literal["issues", "pulls", "comments", "ci"]
SCOPES: tuple[Scope, ...] = get_args(Scope)


def _login(value: str) -> str:
    login = value.removeprefix("@").removesuffix("[bot]")
    if not re.fullmatch(r"[A-Za-z0-9_-]*", login):
        raise ValueError(gettext("must be a GitHub login, like acme-agent"))
    return login


def checked_repository(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]+/(?!\.+$)[A-Za-z0-9_.-]+", value):
        raise ValueError(gettext("must be OWNER/NAME, like acme/widgets"))
    return value


class AccountSettings(Table):
    api_url: Address = Field(
        "https://api.github.com",
        title=_("API address"),
        description=_("For Enterprise Server, https://HOST/api/v3. For ghe.com, https://api.NAME.ghe.com."),
    )
    token: Secret = Field(NO_SECRET, title=_("Token"), description=_("Of the agent's own account. An App needs none."))
    login: Annotated[str, AfterValidator(_login)] = Field(
        "", title=_("Login"), description=_("The name that people mention. Looked up if left empty.")
    )
    webhook_secret: Secret = Field(
        NO_SECRET,
        title=_("Webhook secret"),
        description=_("Without one, webhooks are refused and only polls bring events."),
    )
    opening_line: str = Field(
        "🤖 Written by an automated agent.",
        min_length=1,
        max_length=300,
        pattern=r"^[^\n]*$",
        title=_("Opening line"),
        description=_("Begins each comment and pull request."),
    )
    commit_name: str = Field("", title=_("Name in commits"), description=_("The login, if left empty."))
    commit_email: str = Field("", title=_("Email in commits"), description=_("The no-reply address, if left empty."))
    poll_seconds: int = Field(
        60,
        ge=0,
        le=86_400,
        title=_("Seconds between polls"),
        description=_("Polls find what webhooks missed. 0 turns them off."),
    )
    app_id: int = Field(0, ge=0, title=_("App ID"), description=_("0 for an account with a token."))
    private_key: Secret = Field(
        NO_SECRET, title=_("Private key"), description=_("The whole .pem file."), json_schema_extra=MULTILINE
    )
    app_page: OptionalAddress = Field("", title=_("The App's page"), description=_("Looked up if left empty."))
    merge_token: Secret = Field(
        NO_SECRET,
        title=_("Merge token"),
        description=_("A second account's. With it, small approved pull requests are merged."),
    )
    signing_key: Annotated[Secret, AfterValidator(usable_for_signing)] = Field(
        NO_SECRET,
        title=_("Signing key"),
        description=_("An OpenSSH private key without a passphrase."),
        json_schema_extra=MULTILINE,
    )

    form_sections = {
        _("As a GitHub App"): ("app_id", "private_key", "app_page"),
        _("Messages, commits and merging"): (
            "opening_line",
            "commit_name",
            "commit_email",
            "signing_key",
            "merge_token",
        ),
    }

    # These are not keys of the table. They say which account this is, and for which Source it is used.
    _name: str = PrivateAttr("")
    _source: str = PrivateAttr("")
    _repository: str = PrivateAttr("")

    @property
    def name(self) -> str:
        return self._name

    @property
    def source(self) -> str:
        return self._source

    @property
    def repository(self) -> str:
        return self._repository

    def used_as(self, name: str, source: str = "", repository: str = "") -> Self:
        used = self.model_copy()
        used._name, used._source, used._repository = name, source, repository
        return used

    def credential_problems(self) -> Iterator[tuple[str, str]]:
        token, key = self.token.get_secret_value(), self.private_key.get_secret_value()
        if token and (self.app_id or key):
            remedy = gettext('Remove a stored one with token = "", or with app_id = 0 and private_key = ""')
            cause = gettext("give either token, or app_id and private_key, not both.")
            yield "token", f"{cause} {remedy}"
        elif not (token or self.app_id or key):
            yield "token", gettext("is required, unless app_id and private_key are given")
        elif key and not self.app_id:
            yield "app_id", gettext("is required with private_key")
        elif self.app_id and not key:
            yield "private_key", gettext("is required with app_id")

    @field_validator("private_key")
    @classmethod
    def _signs(cls, key: SecretStr) -> SecretStr:
        # In an environment file the line ends are often written out.
        pem = key.get_secret_value().replace("\\n", "\n")
        with suppress(ValueError, TypeError, UnsupportedAlgorithm):
            loaded = pem and load_pem_private_key(pem.encode(), None, unsafe_skip_rsa_key_validation=True)
            if not pem or isinstance(loaded, RSAPrivateKey):
                return SecretStr(pem)
        raise ValueError(gettext('must be the RSA key from the App\'s .pem file, like { file = "app.pem" }'))

    @field_validator("token", "merge_token")
    @classmethod
    def _fits_a_header(cls, token: SecretStr) -> SecretStr:
        if not re.fullmatch(r"[!-~]*", token.get_secret_value()):
            raise ValueError(gettext("must be one word of ASCII characters"))
        return token


class GitHubSettings(RepositorySettings):
    account: str = Field(title=_("Account"), json_schema_extra=names_in("github"))
    repository: Annotated[str, AfterValidator(checked_repository)] = Field(
        title=_("Repository"), description=_("OWNER/NAME, like acme/widgets.")
    )
    receive_all: Annotated[tuple[Annotated[Scope, AnyCase], ...], Words] = Field(
        (), title=_("Receive everything in"), description=_("Elsewhere, only what addresses the agent is heard.")
    )
    label: Annotated[str, AfterValidator(str.strip)] = Field(
        "superagent", title=_("Label"), description=_("Applying it is a request. Empty turns that off.")
    )


def account_named(name: str) -> AccountSettings | None:
    stored = store.current()
    return _account(stored, name) if name in stored.names("github") else None


@lru_cache(maxsize=16)
def _account(stored: store.Stored, name: str) -> AccountSettings:
    return stored.table(AccountSettings, "github", name).used_as(name)


def as_configured(source: str) -> GitHubSettings:
    """Returns the Source's table as written. Use `settings_of` for the repository's name, which must be looked up."""
    return store.current().table(GitHubSettings, "sources", source)


def settings_of(source: str) -> tuple[GitHubSettings, AccountSettings]:
    """Returns a Source's table and account. The repository keeps its first known name, by which `Api` finds it."""
    stored = store.current()
    settings = stored.table(GitHubSettings, "sources", source)
    account = stored.table(AccountSettings, "github", settings.account)
    known = repository_identity.of(source, account.api_url, settings.repository)
    if known and known.known_as != settings.repository:
        settings = settings.model_copy(update={"repository": known.known_as})
    return settings, account.used_as(settings.account, source, settings.repository)


def sources_of(account: str) -> Iterator[tuple[str, GitHubSettings, str]]:
    """Yields the name, the settings and the API's address of each Source of this account."""
    stored = store.current()
    for name in stored.names("sources"):
        if stored.document["sources"][name]["kind"] == "github":
            settings = stored.table(GitHubSettings, "sources", name)
            if settings.account == account:
                yield name, settings, stored.table(AccountSettings, "github", account).api_url


def spellings() -> dict[str, tuple[str, str]]:
    """Maps each lower-case name that an enabled Source's repository has or had to the Source and its name in keys."""
    former: dict[str, tuple[str, str]] = {}
    present: dict[str, tuple[str, str]] = {}
    for account in store.current().names("github"):
        for name, settings, server in sources_of(account):
            if not settings.enabled:
                continue
            known = repository_identity.of(name, server, settings.repository)
            place = name, (known.known_as if known else settings.repository).lower()
            former |= dict.fromkeys(known.names if known else (), place)
            present[(known.name if known else settings.repository).lower()] = place
    return former | present


def source_with(site: str, repository: str) -> str | None:
    """Returns the enabled Source whose repository on the server at `https://HOST` has this name, or else had it."""
    servers, wanted = (site, f"{site}/api/v3", site.replace("://", "://api.", 1)), repository.lower()
    former = None
    for account in store.current().names("github"):
        for name, settings, server in sources_of(account):
            if settings.enabled and server.lower().rstrip("/") in servers:
                known = repository_identity.of(name, server, settings.repository)
                if (known.name if known else settings.repository).lower() == wanted:
                    return name
                if known and wanted in known.names:
                    former = name
    return former
