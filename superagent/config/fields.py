"""What the schemas of all settings share. They take values as people type them, and refuse unknown keys."""

import re
from typing import Annotated, ClassVar
from urllib.parse import urlsplit

from django.utils.translation import gettext
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic.config import JsonDict

# For a field's `json_schema_extra`: how the admin's form shows it.
MULTILINE: JsonDict = {"multiline": True}
OVERRIDE: JsonDict = {"override": True}  # a table that is usually absent, and can be removed again
COMPUTED: JsonDict = {"computed": True}  # not shown: no person sets it


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True, allow_inf_nan=False)

    # Headings in the admin's form, each with its keys. Other keys come before them all.
    form_sections: ClassVar[dict[str, tuple[str, ...]]] = {}


def names_in(section: str) -> JsonDict:
    """Returns the `json_schema_extra` of a field that names a table of this section. The form offers those tables."""
    return {"names_in": section}


def offering(*values: str) -> JsonDict:
    """Returns the `json_schema_extra` of a text whose form offers these values. A file may give another."""
    return {"offering": [*values]}


def explained(**meanings: str) -> JsonDict:
    """Returns the `json_schema_extra` of a choice whose form shows every value with its meaning."""
    return {"explained": {**meanings}}


def gettext_noop(text: str) -> str:
    """Marks English that the panel translates when it shows it. Django's own would load the settings."""
    return text


def describe_errors(error: ValidationError) -> str:
    """Returns what is wrong, field by field, in one line that never shows a value."""
    return "; ".join(f"{'.'.join(map(str, each['loc'])) or 'the whole'}: {each['msg']}" for each in error.errors()[:10])


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _split(value: object) -> object:
    items = [value] if isinstance(value, str) else value
    if isinstance(items, list) and all(isinstance(item, str) for item in items):
        return [word for item in items for word in re.split(r"[\s,;，；]+", item) if word]
    return value


def _address(value: str) -> str:
    try:
        parts = urlsplit(value)
        port = parts.port
    except ValueError:
        raise ValueError(gettext("must have a host's name, and any port as a number from 1 to 65535")) from None
    if parts.scheme not in {"http", "https"} or not parts.hostname or port == 0:
        raise ValueError(gettext("must be an address that starts with http:// or https://"))
    if parts.username or parts.password:
        raise ValueError(gettext("must not hold a user name or password"))
    return value.rstrip("/")


def _name(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,50}", value):
        raise ValueError(gettext("a name has 1 to 50 letters, digits, hyphens and underscores"))
    return value


AnyCase = BeforeValidator(_lower)
Words = BeforeValidator(_split)
Address = Annotated[str, AfterValidator(_address)]
OptionalAddress = Annotated[str, AfterValidator(lambda value: value and _address(value))]
Name = Annotated[str, AfterValidator(_name)]
