"""Log lines: JSON, or plain text on a terminal. Each names the work and the Ticket that it is about, and no secret."""

import json
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from superagent.config.secret_patterns import masked, secret_parts
from superagent.config.text import keep_whole, storable, without
from superagent.network import proxies

AWS_KEYS = ("AWS_BEARER_TOKEN_BEDROCK", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")

_context: ContextVar[dict[str, object] | None] = ContextVar("log context", default=None)
_secrets: dict[str, frozenset[str]] = {}  # each with the names that it is kept under, as far as they are known


@contextmanager
def about(**fields: object) -> Iterator[None]:
    """Every line that this thread writes meanwhile has these fields."""
    before = _context.set((_context.get() or {}) | fields)
    try:
        yield
    finally:
        _context.reset(before)


def conceal(secret: str, *names: str) -> str:
    """Returns the secret, and keeps it out of this process's logs. The formatter cannot ask a database that is down."""
    _secrets[secret] = _secrets.get(secret, frozenset()).union(names)
    keep_whole(part for name in names or ["password"] for part in secret_parts(secret, name))
    return secret


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = (_context.get() or {}) | ({"ticket": ticket} if (ticket := getattr(record, "ticket", None)) else {})
        message = _clean(record.getMessage())
        trace = _clean(self.formatException(record.exc_info)) if record.exc_info and record.exc_info[0] else ""
        at = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        if sys.stderr.isatty():
            named = "".join(f" {name}={value}" for name, value in fields.items())
            return f"{at} {record.levelname} {record.name}: {message}{named}\n{trace}".rstrip()
        entry = {"time": at, "level": record.levelname, "logger": record.name, "message": message} | fields
        return json.dumps(entry | ({"traceback": trace} if trace else {}), ensure_ascii=False)


def _clean(text: str) -> str:
    # A secret whose name is unknown is judged as a password, which is the strictest.
    named = [(name, value) for value, names in _secrets.copy().items() for name in names or ["password"]]
    secrets = [part for name, value in [*named, *keys_in_environment()] for part in secret_parts(value, name)]
    return masked(without(secrets, storable(text)))


def keys_in_environment() -> list[tuple[str, str]]:
    keys = [(name, value) for name, value in os.environ.items() if name.endswith("_API_KEY") or name in AWS_KEYS]
    return [*keys, *proxies.secrets()]
