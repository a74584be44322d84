"""The `[registries]` table: where packages come from, in place of what the executor's own package managers use."""

from typing import Annotated
from urllib.parse import urlsplit

from django.utils.translation import gettext
from pydantic import Field, ValidatorFunctionWrapHandler, WrapValidator

from superagent.config.fields import OVERRIDE, OptionalAddress, Table
from superagent.config.fields import gettext_noop as _
from superagent.config.host_syntax import Endpoint
from superagent.config.secrets import NO_SECRET, Secret


def _as_typed(value: object, check: ValidatorFunctionWrapHandler) -> str:
    """Validate an address but keep its last slash, which lock files hold. Cargo's `sparse+` prefix is dropped."""
    value = value.strip().removeprefix("sparse+") if isinstance(value, str) else value
    url = str(value) if check(value) else ""
    parts = urlsplit(url)
    if parts.query or parts.fragment:
        raise ValueError(gettext("must have no query and no fragment"))
    if url:
        Endpoint.parse(parts.netloc)
    return url


class RegistrySettings(Table):
    url: Annotated[OptionalAddress, WrapValidator(_as_typed)] = Field(
        default="", title=_("Address"), description=_("As the package manager takes it, without a user or password.")
    )
    username: str = Field(
        default="", title=_("User name"), description=_("Without one, the password is sent as a bearer token.")
    )
    password: Secret = Field(default=NO_SECRET, title=_("Password"), description=_("It never enters a sandbox."))


class Registries(Table):
    python: RegistrySettings = Field(default=RegistrySettings(), title=_("Python index"), json_schema_extra=OVERRIDE)
    npm: RegistrySettings = Field(default=RegistrySettings(), title=_("npm registry"), json_schema_extra=OVERRIDE)
    go: RegistrySettings = Field(default=RegistrySettings(), title=_("Go module proxy"), json_schema_extra=OVERRIDE)
    cargo: RegistrySettings = Field(default=RegistrySettings(), title=_("Cargo registry"), json_schema_extra=OVERRIDE)
    maven: RegistrySettings = Field(default=RegistrySettings(), title=_("Maven repository"), json_schema_extra=OVERRIDE)
