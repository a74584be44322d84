"""Keeps known secrets out of what is said, stored as an error or pushed."""

from typing import Any

from django.conf import settings

from superagent.config import issued_secrets, store
from superagent.config.logs import conceal, keys_in_environment
from superagent.config.text import SHORTEST_SECRET, without

_found: set[str] = set()


def remember(secret: str) -> None:
    """This process redacts a secret that it found outside the configuration, such as in a package manager's."""
    _found.add(conceal(secret))


def known_secrets() -> list[str]:
    secrets = store.current().secrets | issued_secrets.known() | _found | keys_in_environment() | {settings.SECRET_KEY}
    return [secret for secret in secrets if len(secret) >= SHORTEST_SECRET]


def redact(text: str) -> str:
    return without(known_secrets(), text)


def redact_within(document: Any) -> Any:
    """Every text in nested tables and lists."""
    secrets = known_secrets()

    def walk(value: Any) -> Any:
        match value:
            case str():
                return without(secrets, value)
            case dict():
                return {key: walk(item) for key, item in value.items()}
            case tuple() | list():
                return [walk(item) for item in value]
        return value

    return walk(document)
