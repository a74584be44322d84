"""Reads that show whether a Source's set-up works."""

from dataclasses import dataclass
from urllib.parse import quote

from pydantic import BaseModel

from sources.github.client.api import Api
from sources.github.client.app import App
from sources.github.forge.contributions import Branch
from sources.github.payloads.objects import Repository, User
from sources.github.settings import settings_of


class _Repository(BaseModel):
    permissions: dict[str, bool] = {}


@dataclass(frozen=True)
class Seen:
    login: str
    repository: str
    may_push: bool  # as far as a read shows: a token can be narrower than its account


def look_at(source: str) -> Seen:
    settings, account = settings_of(source)
    api = Api(account)
    permissions = api.get(_Repository, f"/repos/{settings.repository}").permissions
    if account.app_id:
        # GitHub gives an App no usable `permissions` here.
        return Seen(account.login or App(account).slug(), settings.repository, may_push=True)
    return Seen(account.login or api.get(User, "/user").login, settings.repository, permissions.get("push", True))


def look_up(source: str, login: str) -> User:
    """Raises Gone if there is no such account."""
    return Api(settings_of(source)[1]).get(User, f"/users/{quote(login, safe='')}")


def default_branch(source: str) -> tuple[str, bool]:
    """Its name, and whether it is protected."""
    settings, account = settings_of(source)
    api, path = Api(account), f"/repos/{settings.repository}"
    name = api.get(Repository, path).default_branch
    return name, bool(api.get(Branch, f"{path}/branches/{quote(name)}").protected)
