"""What the schemas of all settings share. They take values as people type them, and refuse unknown keys."""

import re
from collections.abc import Iterator
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True, allow_inf_nan=False)


class Dormant:
    """Marks a key that is checked and stored, but that nothing acts on."""


def dormant_keys(table: Table) -> Iterator[str]:
    """The dormant keys that were given a value of their own, which whoever gave it will expect to have an effect."""
    for name, field in type(table).model_fields.items():
        value = getattr(table, name)
        if Dormant in field.metadata and value and value != field.get_default(call_default_factory=True):
            yield name


def causes(error: ValidationError) -> str:
    """What is wrong, field by field, in one line. Never shows a value."""
    return "; ".join(f"{'.'.join(map(str, each['loc'])) or 'the whole'}: {each['msg']}" for each in error.errors()[:10])


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _split(value: object) -> object:
    items = [value] if isinstance(value, str) else value
    if isinstance(items, list) and all(isinstance(item, str) for item in items):
        return [word for item in items for word in re.split(r"[\s,;，；]+", item) if word]
    return value


def _address(value: str) -> str:
    parts = urlsplit(value)
    if parts.scheme not in {"http", "https"} or not parts.hostname or parts.port == 0:
        raise ValueError("must be an address that starts with http:// or https://")
    if parts.username or parts.password:
        raise ValueError("must not hold a user name or password")
    return value.rstrip("/")


def _name(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,50}", value):
        raise ValueError("a name has 1 to 50 letters, digits, hyphens and underscores")
    return value


AnyCase = BeforeValidator(_lower)
Words = BeforeValidator(_split)
Address = Annotated[str, AfterValidator(_address)]
OptionalAddress = Annotated[str, AfterValidator(lambda value: value and _address(value))]
Name = Annotated[str, AfterValidator(_name)]
