"""Reading and writing the stored settings. Every read is current, so a change needs no restart."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from superagent import plain_sql
from superagent.config.fields import Table
from superagent.config.models import Configuration
from superagent.config.registries import Registries
from superagent.config.schema import Execution, Models
from superagent.config.secrets import WrongKey, key_fingerprint, lost_in, secrets_in

T = TypeVar("T", bound=Table)
Document = dict[str, Any]

STEADY_SECONDS = 1


class Stored:
    """One revision of the settings. Each table is parsed once."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._tables: dict[tuple[type[Table], str, str], Any] = {}

    @cached_property
    def models(self) -> Models:
        return Models.model_validate(self.document.get("models", {}))

    @cached_property
    def execution(self) -> Execution:
        return Execution.model_validate(self.document.get("execution", {}))

    @cached_property
    def registries(self) -> Registries:
        return Registries.model_validate(self.document.get("registries", {}))

    @cached_property
    def secrets_by_key(self) -> dict[str, str]:
        """Every stored secret, decrypted. Raises WrongKey if the secret key cannot read them."""
        return dict(secrets_in(self.document))

    @property
    def secrets(self) -> frozenset[str]:
        return frozenset(self.secrets_by_key.values())

    @property
    def lost_secrets(self) -> list[str]:
        """The keys of the secrets that were forgotten with a lost secret key, and have not been entered again."""
        return lost_in(self.document)

    def names(self, section: str) -> list[str]:
        return list(self.document.get(section, {}))

    def table(self, schema: type[T], section: str, name: str) -> T:
        """Returns the table `[section.name]`, parsed with the schema."""
        key = (schema, section, name)
        if key not in self._tables:
            self._tables[key] = schema.model_validate(self.document[section][name])
        table: T = self._tables[key]
        return table


@dataclass
class _Reading:
    stored: Stored | None = None
    good_until: float = 0


_shared: ContextVar[_Reading | None] = ContextVar("the reading that a block shares", default=None)


@contextmanager
def shared_reading() -> Iterator[None]:
    """Let the reads of a short job that changes no setting share one query. A job that is held up reads again."""
    before = _shared.set(_Reading())
    try:
        yield
    finally:
        _shared.reset(before)


def current() -> Stored:
    reading = _shared.get()
    if reading and reading.stored and time.monotonic() < reading.good_until:
        return reading.stored
    found = plain_sql.rows("SELECT revision FROM config_configuration")
    stored = _load(found[0][0] if found else None)
    if reading:
        reading.stored, reading.good_until = stored, time.monotonic() + STEADY_SECONDS
    return stored


@lru_cache(maxsize=1)
def _load(revision: object) -> Stored:
    return Stored(Configuration.objects.get().document if revision else {})


def lock() -> Document:
    """Returns the stored document. Until the transaction ends, nobody else can change it or replace the secret key.

    Raises WrongKey if that key has been replaced, so call this before a secret is stored.
    """
    row, _ = Configuration.objects.select_for_update().get_or_create(id=1)
    _require_same_key(row)
    document: Document = row.document
    return document


def require_key() -> None:
    """Raise WrongKey unless this process has the installation's secret key."""
    if row := Configuration.objects.first():
        _require_same_key(row)
        _ = Stored(row.document).secrets


def _require_same_key(row: Configuration) -> None:
    if row.key_fingerprint and row.key_fingerprint != key_fingerprint():
        raise WrongKey


def replace(document: Document) -> None:
    Configuration.objects.update(document=document, revision=uuid.uuid4())
