"""The `[sign_in.NAME]` tables: the services at which people sign in, and whom each lets in."""

import re
from typing import Annotated, ClassVar, Literal
from urllib.parse import urlsplit

from django.utils.translation import gettext
from pydantic import AfterValidator, BeforeValidator, Field

from superagent.config import store
from superagent.config.fields import Address, AnyCase, Table, Words
from superagent.config.fields import gettext_noop as _
from superagent.config.secrets import Secret

SECTION = "sign_in"
BY_ID = "id:"
DISCOVERY = "/.well-known/openid-configuration"
GITHUB_NAME = r"[a-z0-9][a-z0-9_-]{0,99}"


def in_lower_case(name: str) -> str:
    """Lowers ASCII letters only. `str.lower` turns the Kelvin sign into k, and so one address into another."""
    return name.encode().lower().decode()


def _server(address: str) -> str:
    parts = urlsplit(address)
    if parts.scheme == "http" and parts.hostname not in {"localhost", "127.0.0.1", "::1"}:
        raise ValueError(gettext("must start with https://, unless the server is on this machine"))
    if parts.query or parts.fragment:
        raise ValueError(gettext("must have no query and no fragment"))
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.removesuffix(DISCOVERY)}"


def _github_site(address: str) -> str:
    parts = urlsplit(_server(address))
    if parts.path or re.fullmatch(r"api\.(github|[\w-]+\.ghe)\.com", parts.netloc):
        raise ValueError(gettext("must be the site's address without a path, like https://github.com"))
    return parts.geturl().removesuffix(":443").replace("://www.github.com", "://github.com")


def _id_in(name: str) -> str:
    return name[len(BY_ID) :].strip() if name.lower().startswith(BY_ID) else ""


def _login(name: str) -> str:
    if re.fullmatch(r"[1-9][0-9]*", number := _id_in(name)):
        return BY_ID + number
    if not re.fullmatch(GITHUB_NAME, login := in_lower_case(name).removeprefix("@")):
        raise ValueError(gettext("must be one GitHub login, like alice, or an account's id, like id:583231"))
    return login


def _organization_or_team(name: str) -> str:
    if not re.fullmatch(rf"{GITHUB_NAME}(/{GITHUB_NAME})?", group := in_lower_case(name).removeprefix("@")):
        raise ValueError(gettext("must be ORG or ORG/TEAM as in GitHub's addresses, like acme/web-team"))
    return group


def _email_address(name: str) -> str:
    if subject := _id_in(name):
        return BY_ID + subject
    if not re.fullmatch(r"[^\s@<>*]+@[^\s@<>*]+", name):
        raise ValueError(gettext("must be one email address, or id: followed by the person's sub claim"))
    return in_lower_case(name)


def _entries(given: object) -> object:
    """A plain text stands for an entry with that name, and a blank one for none."""
    if not isinstance(items := [given] if isinstance(given, str) else given, list):
        return given
    return [{"name": each} if isinstance(each, str) else each for each in items if str(each).strip()]


def _split_entries(given: object) -> object:
    """A plain text may list several names. Spaces part none: `Alice Smith` must not let in the login `smith`."""
    if not isinstance(items := [given] if isinstance(given, str) else given, list):
        return given
    lists = [re.split(r"[\n,;，；]", each) if isinstance(each, str) else [each] for each in items]
    return _entries([each for names in lists for each in names])


class Entry(Table):
    """A person or a group that may sign in."""

    name: str = Field(min_length=1, title=_("Name"))
    role: Annotated[Literal["viewer", "operator", "admin"], AnyCase] = Field("viewer", title=_("Role"))


class GitHubPerson(Entry):
    name: Annotated[str, AfterValidator(_login)] = Field(
        title=_("Name"), description=_("A login, or id: followed by the account's number.")
    )


class GitHubGroup(Entry):
    name: Annotated[str, AfterValidator(_organization_or_team)] = Field(
        title=_("Name"), description=_("An organization, like acme, or a team, like acme/web-team.")
    )


class OpenIdPerson(Entry):
    name: Annotated[str, AfterValidator(_email_address)] = Field(
        title=_("Name"), description=_("An address that the provider has verified, or id: followed by the sub claim.")
    )


class Provider(Table):
    title: ClassVar[str]

    kind: Annotated[str, AnyCase]
    client_id: str = Field(min_length=1, coerce_numbers_to_str=True, title=_("Client ID"))
    client_secret: Secret = Field(title=_("Client secret"))
    label: str = Field("", max_length=50, title=_("Name on the button"), description=_("Such as your company's."))
    enabled: bool = Field(
        default=True, title=_("Switched on"), description=_("Switching it off signs out all who came through it.")
    )
    people: tuple[Entry, ...] = ()
    groups: tuple[Entry, ...] = ()

    form_sections = {_("Who may sign in"): ("people", "groups")}

    @property
    def authority(self) -> str:
        """The address of the server whose ids these are. With one such id, it identifies a person."""
        raise NotImplementedError

    @property
    def names(self) -> set[str]:
        """The names here that may pass from one holder to another, and so are bound to an id."""
        return {each.name for each in self.people if not each.name.startswith(BY_ID)}


class GitHubProvider(Provider):
    title = "GitHub"

    url: Annotated[Address, AfterValidator(_github_site)] = Field(
        "https://github.com", title=_("Address"), description=_("Change it for Enterprise Server or ghe.com.")
    )
    people: Annotated[tuple[GitHubPerson, ...], BeforeValidator(_split_entries)] = Field((), title=_("People"))
    groups: Annotated[tuple[GitHubGroup, ...], BeforeValidator(_split_entries)] = Field((), title=_("Groups"))

    @property
    def authority(self) -> str:
        return self.url

    @property
    def api(self) -> str:
        has_own_host = self.url == "https://github.com" or self.url.endswith(".ghe.com")
        return self.url.replace("://", "://api.", 1) if has_own_host else f"{self.url}/api/v3"

    @property
    def names(self) -> set[str]:
        return super().names | {each.name.partition("/")[0] for each in self.groups}


class OpenIdProvider(Provider):
    title = "OpenID Connect"

    issuer: Annotated[Address, AfterValidator(_server)] = Field(
        title=_("Issuer"), description=_("The provider's address, like https://accounts.google.com.")
    )
    people: Annotated[tuple[OpenIdPerson, ...], BeforeValidator(_split_entries)] = Field((), title=_("People"))
    groups: Annotated[tuple[Entry, ...], BeforeValidator(_entries)] = Field(
        (), title=_("Groups"), description=_("Exactly as the provider's claim has them, in the same letter case.")
    )
    groups_claim: str = Field(
        "groups", min_length=1, title=_("Groups claim"), description=_("Dots lead inside, as in realm_access.roles.")
    )
    scopes: Annotated[tuple[str, ...], Words] = Field(
        (), title=_("Extra scopes"), description=_("Besides openid, email and profile. Many providers need groups.")
    )

    @property
    def authority(self) -> str:
        return self.issuer


KINDS: dict[str, type[Provider]] = {"github": GitHubProvider, "oidc": OpenIdProvider}


def configured() -> dict[str, Provider]:
    stored = store.current()
    tables = sorted(stored.document.get(SECTION, {}).items())
    return {name: stored.table(KINDS[table["kind"]], SECTION, name) for name, table in tables}


def enabled() -> dict[str, Provider]:
    return {name: provider for name, provider in configured().items() if provider.enabled}


def enabled_at(authority: str) -> Provider | None:
    return next((provider for provider in enabled().values() if provider.authority == authority), None)
