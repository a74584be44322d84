"""Keeps known secrets out of what is said, stored as an error or pushed."""

from typing import Any

from django.conf import settings

from superagent.config import issued_secrets, store
from superagent.config.causes import Cause
from superagent.config.logs import conceal, keys_in_environment
from superagent.config.secret_patterns import secret_parts
from superagent.config.text import keep_whole, shorten, storable, without

_found: set[tuple[str, str]] = set()


def remember(secret: str, name: str) -> None:
    """Have this process redact a secret that it found outside the configuration, as in a package manager's settings."""
    _found.add((name, conceal(secret, name)))


def known_secrets() -> dict[str, str]:
    """Returns each text that must not get out, with the name of the key or variable that holds it."""
    named = [
        *_found.copy(),
        *(("an issued token", token) for token in issued_secrets.known()),
        *keys_in_environment(),
        ("SUPERAGENT_SECRET_KEY", settings.SECRET_KEY),
        *store.current().secrets_by_key.items(),
    ]
    known = {part: name for name, value in named for part in secret_parts(value, name)}
    keep_whole(known)
    return known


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
