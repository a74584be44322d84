"""What all repositories share: accounts, ids, the webhook and one lock."""

import itertools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from superagent.demo.standins.exchange import Json
from superagent.demo.standins.github.apps import App, Token
from superagent.demo.standins.github.rest.quota import Quota
from superagent.demo.standins.github.webhooks import Webhooks

if TYPE_CHECKING:
    from superagent.demo.standins.github.repository import Repository

# GitHub's ids have outgrown 32 bits, but not those of accounts, which GraphQL gives as an Int.
FIRST_ID = 3_000_000_001
FIRST_ACCOUNT_ID = 200_000_001


def now() -> str:
    return stamp(None)


def stamp(at: datetime | None) -> str:
    """Returns the time, by default the present, in GitHub's format, which counts whole seconds."""
    return (at or datetime.now(UTC)).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass(eq=False)
class User:
    id: int
    login: str
    type: str


class Site:
    def __init__(self, url: str, login: str) -> None:
        self.url = url
        self.lock = threading.RLock()
        self.webhooks = Webhooks()
        self.repositories: dict[str, Repository] = {}
        """The repositories, by full name in lower case."""
        self._ids = itertools.count(FIRST_ID)
        self._account_ids = itertools.count(FIRST_ACCOUNT_ID)
        self._users: dict[str, User] = {}
        self._agent = self.account(login)
        self._call = threading.local()
        self.prefix = ""
        self.app_pages = "/apps"
        self.quota = Quota()
        self.tokens: dict[str, User] = {}
        self.app: App | None = None
        self.manifests: dict[str, Json] = {}
        self.teams: dict[str, list[User]] = {}
        self.former_names: dict[str, Repository] = {}

    @property
    def agent(self) -> User:
        """Returns the caller's account while a route is served, and otherwise the agent's."""
        return getattr(self._call, "user", None) or self._agent

    @property
    def calling_token(self) -> Token | None:
        return getattr(self._call, "token", None)

    @contextmanager
    def called_by(self, user: User | None, token: Token | None) -> Iterator[None]:
        self._call.user, self._call.token = user, token
        try:
            yield
        finally:
            self._call.user = self._call.token = None

    def create_app(self, slug: str, permissions: dict[str, str]) -> App:
        self.app = App(self, slug, permissions)
        self._agent = self.app.bot
        return self.app

    def find_account(self, login: str) -> User | None:
        return self._users.get(login.lower())

    def next_id(self) -> int:
        with self.lock:
            return next(self._ids)

    def account(self, login: str, kind: str = "User") -> User:
        """Returns the account with this login, which matches in any case, and creates it if need be."""
        with self.lock:
            if login.lower() not in self._users:
                kind = "Bot" if login.endswith("[bot]") else kind
                self._users[login.lower()] = User(next(self._account_ids), login, kind)
            return self._users[login.lower()]

    def rename(self, user: User, login: str) -> None:
        """The account keeps its id, and anyone may take its old login."""
        with self.lock:
            self._users[login.lower()] = self._users.pop(user.login.lower())
            user.login = login
