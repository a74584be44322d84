"""A GitHub App, its installations, and their tokens."""

from __future__ import annotations

import ipaddress
import re
import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from superagent.demo.standins.exchange import Refusal

if TYPE_CHECKING:
    from superagent.demo.standins.github.repository import Repository
    from superagent.demo.standins.github.site import Site, User

PERMISSIONS = {
    **dict.fromkeys(("contents", "issues", "pull_requests"), "write"),
    **dict.fromkeys(("metadata", "checks", "statuses", "actions", "members"), "read"),
}


def require_public_hook(url: str) -> None:
    host = urlsplit(url).hostname or ""
    try:
        is_public = ipaddress.ip_address(host).is_global
    except ValueError:
        is_public = bool(re.search(r"\.(?!(local|localhost|internal|lan)$)[^.]+$", host))
    if not is_public:
        raise Refusal(422, f"Hook url is not supported because it isn't reachable over the public Internet ({host})")


@cache
def _key() -> rsa.RSAPrivateKey:
    return rsa.generate_private_key(65537, 2048)


@dataclass(eq=False)
class Installation:
    id: int
    owner: User
    repositories: list[Repository]
    suspended: bool = False


@dataclass(eq=False)
class Token:
    installation: Installation
    repositories: list[Repository]
    permissions: dict[str, str]
    value: str = field(default_factory=lambda: f"ghs_1_{secrets.token_urlsafe(190)}.{secrets.token_urlsafe(190)}")
    expires_at: datetime = field(default_factory=lambda: datetime.now(UTC) + timedelta(hours=1))

    def sees(self, repository: Repository) -> bool:
        return repository in self.repositories and repository in self.installation.repositories

    def require(self, level: str, *any_of: str) -> None:
        if not any(self.permissions.get(name) in {level, "write"} for name in any_of):
            raise Refusal(403, "Resource not accessible by integration")


class App:
    def __init__(self, site: Site, slug: str, permissions: dict[str, str]) -> None:
        self._site = site
        self.id, self.slug, self.permissions = site.next_id(), slug, permissions
        self.bot = site.account(f"{slug}[bot]")
        self.private_key = _key().private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption()).decode()
        self.installations: list[Installation] = []
        self.tokens: list[Token] = []

    def install(self, *repositories: Repository) -> Installation:
        self.installations.append(Installation(self._site.next_id(), repositories[0].owner, list(repositories)))
        return self.installations[-1]

    def let_pass(self, time: timedelta) -> None:
        for token in self.tokens:
            token.expires_at -= time

    def token(self, value: str) -> Token | None:
        token = next((each for each in self.tokens if each.value == value), None)
        if not token or token.expires_at < datetime.now(UTC) or token.installation not in self.installations:
            return None
        if token.installation.suspended:
            raise Refusal(403, "This installation has been suspended")
        return token

    def has_signed(self, value: str) -> bool:
        try:
            return str(jwt.decode(value, _key().public_key(), ["RS256"])["iss"]) == str(self.id)
        except jwt.PyJWTError:
            return False
