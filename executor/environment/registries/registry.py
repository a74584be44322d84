"""A place that packages come from, and the credentials for it."""

import json
import re
from base64 import b64encode
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Literal
from urllib.parse import quote, quote_plus

from executor.environment.registries.location import Location
from executor.setup_plan import Ecosystem

# An extra registry is searched beside the main one. A named registry serves only what asks for it: an npm scope, a
# Cargo registry, a Maven repository. A registry with the role "other" is reachable, but no client is pointed to it.
Role = Literal["main", "extra", "named", "other"]


@dataclass(frozen=True)
class Credentials:
    """A registry's login. Without a user name, the password is a token, which is sent after the `token_prefix`."""

    username: str = field(repr=False)
    password: str = field(repr=False)
    token_prefix: str = "Bearer "

    @property
    def header(self) -> str:
        if self.username:
            return f"Basic {_base64(f'{self.username}:{self.password}')}"
        return self.token_prefix + self.password

    @property
    def kind(self) -> str:
        """Which of the two holds the secret, if there is one."""
        return "password" if self.password else "user"

    @cached_property
    def spellings(self) -> frozenset[str]:
        """The ways in which a server might repeat the secret, which some registries take as the user name."""
        secret = self.password or self.username
        if not self.username:
            secret = re.sub(r"^(Bearer|Basic) ", "", secret)
        in_json = json.dumps(secret)[1:-1]
        escaped = {quote(secret), quote(secret, safe=""), quote_plus(secret), escape(secret), in_json}
        encoded = {_base64(secret), _base64(f"{self.username}:{self.password}")}
        return frozenset({secret, *escaped, in_json.replace("/", "\\/"), *(each.rstrip("=") for each in encoded)})


@dataclass(frozen=True)
class Registry:
    ecosystem: Ecosystem
    url: str  # never with credentials
    is_default: bool = False  # whether it is the package manager's built-in public registry
    credentials: Credentials | None = field(default=None, repr=False)
    role: Role = "main"
    name: str = ""  # an npm scope, a Cargo registry's name, or the repositories that a Maven mirror stands for
    authorities: tuple[Path, ...] = ()  # certificates that its package manager trusts, beside the machine's
    variables: tuple[tuple[str, str], ...] = ()  # other settings of its package manager that a sandbox needs

    @cached_property
    def base(self) -> Location:
        """The directory that everything of this registry lies under."""
        return Location.parse(self.url.rstrip("/") + "/")


def _base64(text: str) -> str:
    return b64encode(text.encode(errors="surrogateescape")).decode()
