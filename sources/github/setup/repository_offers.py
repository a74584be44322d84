"""The repositories that an account can work in, and the Sources for those that are chosen."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from django.conf import settings
from pydantic import BaseModel, TypeAdapter

from sources.github import repository_identity
from sources.github.client.failures import entered
from sources.github.payloads.objects import RepositoryName
from sources.github.repository_identity import RepositoryIdentity
from sources.github.settings import AccountSettings, GitHubSettings, sources_of
from superagent.config import store
from superagent.config.store import Document
from superagent.core.threads.models import Source

PAGE_SIZE = 100
MOST_PAGES_OF_AN_APP = 50
MOST_PAGES_OF_A_TOKEN = 3  # the most recently pushed, as any other can be typed


class _Listed(RepositoryName):
    archived: bool = False
    permissions: dict[str, bool] = {}


class _Installed(BaseModel):
    repositories: list[_Listed]


@dataclass(frozen=True)
class Offer:
    repository: str
    id: int | None = None
    source: str = ""  # the Source that has the repository already
    is_connected: bool = False  # whether that Source is switched on
    other_account: str = ""  # that Source's account, unless it is the one that makes the offer


@dataclass(frozen=True)
class _Existing:
    name: str
    table: GitHubSettings
    known: RepositoryIdentity | None

    def has(self, repository: str, id: int | None) -> bool:
        """An id survives a rename. A name that another repository has taken stays a switched-on Source's own."""
        is_named = self.table.repository.lower() == repository.lower()
        if self.known and id:
            return self.known.id == id or (is_named and self.table.enabled)
        return is_named or bool(self.known and self.known.name.lower() == repository.lower())


def offers(account: AccountSettings) -> list[Offer]:
    """Ask GitHub for the repositories that the account can push to. Raises GitHub's errors."""
    listed = sorted(_installed(account) if account.app_id else _pushable(account), key=lambda it: it.full_name.lower())
    existing = _existing(account)
    return [_offer(account, existing, each.full_name, each.id) for each in listed if not each.archived]


def look_up(account: AccountSettings, repository: str) -> Offer:
    """Ask GitHub for a repository that a token's list left out. Raises GitHub's errors."""
    from github import Auth

    from sources.github.client.transport import calling

    with calling(account.api_url, Auth.Token(entered(account.token)), writes=False) as requester:
        found = _Listed.model_validate(requester.requestJsonAndCheck("GET", f"/repos/{repository}")[1])
    return Offer(found.full_name, found.id)


def tables_for(account: AccountSettings, chosen: Mapping[str, int | None], *, allow_writers: bool) -> Document:
    """Returns the changes that connect these repositories. A Source that exists is switched on, and keeps its lists."""
    existing, taken = _existing(account), {*store.current().names("sources"), *settings.SOURCE_KINDS}
    sources: Document = {}
    lists: Document = {}
    for offer in (_offer(account, existing, *each) for each in chosen.items()):
        if not offer.source:
            name = _free_name(offer.repository, taken | sources.keys())
            sources[name] = {"kind": "github", "account": account.name, "repository": offer.repository}
            lists[name] = {"sync": "writers" if allow_writers else ""}
        elif not offer.is_connected:
            sources[offer.source] = {"enabled": True, "account": account.name}
    return {"sources": sources, "policy": {"sources": lists}}


def _offer(account: AccountSettings, existing: list[_Existing], repository: str, id: int | None) -> Offer:
    if not (found := next((each for each in existing if each.has(repository, id)), None)):
        return Offer(repository, id)
    other = "" if found.table.account == account.name else found.table.account
    return Offer(repository, id, found.name, found.table.enabled, other)


def _existing(account: AccountSettings) -> list[_Existing]:
    """Returns the Sources on the account's server: first those that are switched on, and then first its own."""
    states = dict(Source.objects.filter(kind="github").values_list("name", "state"))
    found = [
        _Existing(name, table, repository_identity.matching(states.get(name, {}), server, table.repository))
        for other in store.current().names("github")
        for name, table, server in sources_of(other)
        if server.lower() == account.api_url.lower()
    ]
    return sorted(found, key=lambda each: (not each.table.enabled, each.table.account != account.name, each.name))


def _free_name(repository: str, taken: set[str]) -> str:
    name = stem = re.sub(r"[^a-z0-9_-]", "-", repository.partition("/")[2].lower())[:45]
    number = 1
    while name in taken:
        name = f"{stem}-{(number := number + 1)}"
    return name


def _installed(account: AccountSettings) -> Iterator[_Listed]:
    from sources.github.client.app import App

    app = App(account)
    for token in map(app.installation_token, app.installations()):
        yield from _list(account, token, "/installation/repositories", MOST_PAGES_OF_AN_APP)


def _pushable(account: AccountSettings) -> Iterator[_Listed]:
    listed = _list(account, entered(account.token), "/user/repos", MOST_PAGES_OF_A_TOKEN, sort="pushed")
    return (each for each in listed if each.permissions.get("push", True))


def _list(account: AccountSettings, token: str, path: str, most_pages: int, **query: str) -> list[_Listed]:
    from github import Auth

    from sources.github.client.transport import calling

    shape: TypeAdapter[_Installed | list[_Listed]] = TypeAdapter(_Installed | list[_Listed])
    found: list[_Listed] = []
    with calling(account.api_url, Auth.Token(token), writes=False) as requester:
        for page in range(1, most_pages + 1):
            reply = requester.requestJsonAndCheck("GET", path, query | {"per_page": PAGE_SIZE, "page": page})[1]
            parsed = shape.validate_python(reply)
            found += (listed := parsed if isinstance(parsed, list) else parsed.repositories)
            if len(listed) < PAGE_SIZE:
                break
    return found
