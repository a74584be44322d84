"""Keeps known secrets out of what is said, stored as an error or pushed."""

import os

from django.conf import settings

from superagent.config import store

# Anything shorter is a placeholder such as "none", and would match ordinary text.
SHORTEST_SECRET = 8


def known_secrets() -> list[str]:
    """Longest first, so that a secret inside another leaves no part of that one behind."""
    from_environment = {value for name, value in os.environ.items() if name.endswith("_API_KEY")}
    secrets = store.current().secrets | from_environment | {settings.SECRET_KEY}
    return sorted((secret for secret in secrets if len(secret) >= SHORTEST_SECRET), key=len, reverse=True)


def redact(text: str) -> str:
    for secret in known_secrets():
        text = text.replace(secret, "[redacted]")
    return text
