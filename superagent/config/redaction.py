"""Keeps known secrets out of what is said, stored as an error or pushed."""

from typing import Any

from django.conf import settings

from superagent.config import issued_secrets, store
from superagent.config.causes import Cause
from superagent.config.logs import conceal, keys_in_environment
from superagent.config.text import SHORTEST_SECRET, shorten, storable, without

_found: set[str] = set()


def remember(secret: str) -> None:
    """Have this process redact a secret that it found outside the configuration, as in a package manager's settings."""
    _found.add(conceal(secret))


def known_secrets() -> list[str]:
    secrets = store.current().secrets | issued_secrets.known() | _found | keys_in_environment() | {settings.SECRET_KEY}
    return [secret for secret in secrets if len(secret) >= SHORTEST_SECRET]


def redact(text: str) -> str:
    return without(known_secrets(), text)


def fit_to_store(reason: str | Exception) -> Cause:
    """Returns the reason as a Cause whose every part is storable, redacted and short."""
    return Cause(reason).cleaned(lambda words: shorten(redact(storable(words)), 1000))


def redact_within(document: Any) -> Any:
    """Returns a copy of nested tables and lists in which every text is redacted."""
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
