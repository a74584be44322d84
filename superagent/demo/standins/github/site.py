"""What all repositories share: accounts, ids, the webhook and one lock."""

import itertools
import threading
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from superagent.demo.standins.github.webhooks import Webhooks

if TYPE_CHECKING:
    from superagent.demo.standins.github.repository import Repository

# GitHub's ids have outgrown 32 bits.
FIRST_ID = 3_000_000_001


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass(frozen=True)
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
        """By full name in lower case."""
        self._ids = itertools.count(FIRST_ID)
        self._users: dict[str, User] = {}
        self.agent = self.account(login)

    def next_id(self) -> int:
        with self.lock:
            return next(self._ids)

    def account(self, login: str, kind: str = "User") -> User:
        """Get or create; logins match in any case."""
        with self.lock:
            if login.lower() not in self._users:
                self._users[login.lower()] = User(self.next_id(), login, "Bot" if login.endswith("[bot]") else kind)
            return self._users[login.lower()]
