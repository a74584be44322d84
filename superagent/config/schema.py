"""The `[models]` and `[execution]` tables, and the keys that every Source has."""

import os
from pathlib import Path
from typing import Annotated, Literal, Self

from django.core.exceptions import ImproperlyConfigured
from pydantic import AfterValidator, Field

from superagent.config.fields import AnyCase, Dormant, OptionalAddress, Table, Words
from superagent.config.secrets import NO_SECRET, Secret

ModelRole = Literal["eval", "worker"]


class ModelSettings(Table):
    provider: Annotated[str, AnyCase] = ""
    name: str = ""
    base_url: OptionalAddress = ""
    api_key: Secret = NO_SECRET
    input_usd_per_mtok: float | None = Field(None, ge=0)
    output_usd_per_mtok: float | None = Field(None, ge=0)
    context_tokens: int | None = Field(None, ge=1024)

    def over(self, default: Self) -> Self:
        """These keys over the default's. Its API key goes to no other provider, and its price to no other model."""
        own = {key: getattr(self, key) for key in self.model_fields_set}
        if self.provider not in {"", default.provider}:
            return self
        if self.name not in {"", default.name}:
            own = dict.fromkeys(["input_usd_per_mtok", "output_usd_per_mtok", "context_tokens"]) | own
        return default.model_copy(update=own)


class Models(Table):
    default: ModelSettings = ModelSettings()
    eval: ModelSettings = ModelSettings()
    worker: ModelSettings = ModelSettings()

    def for_role(self, role: ModelRole) -> ModelSettings | None:
        model = (self.eval if role == "eval" else self.worker).over(self.default)
        return model if model.name else model_from_environment()


def model_from_environment() -> ModelSettings | None:
    if not (given := os.environ.get("SUPERAGENT_MODEL", "").strip()):
        return None
    provider, _, name = given.partition(":")
    if not provider or not name:
        raise ImproperlyConfigured(
            f"SUPERAGENT_MODEL: must be PROVIDER:NAME, like deepseek:deepseek-flash, not {given!r}"
        )
    return ModelSettings(provider=provider, name=name)


def _absolute(path: Path) -> Path:
    if not path.is_absolute():
        raise ValueError("must be an absolute path")
    return path


class Execution(Table):
    executor: Annotated[Literal["builtin"], AnyCase] = "builtin"
    max_workers: int = Field(3, ge=1, le=16, strict=True)
    eval_timeout_seconds: int = Field(120, ge=30, le=600)
    sandbox: Annotated[Literal["bubblewrap", "none"], AnyCase] = "bubblewrap"
    read_only_paths: tuple[Annotated[Path, AfterValidator(_absolute)], ...] = ()
    ticket_usd: float = Field(5, ge=0, le=1e6)
    ticket_tokens: int = Field(20_000_000, ge=0, le=10**12)
    ticket_steps: int = Field(300, ge=0, le=10**6)
    daily_usd: float = Field(50, ge=0, le=1e6)
    daily_tokens: int = Field(200_000_000, ge=0, le=10**12)


class SourceSettings(Table):
    kind: Annotated[str, AnyCase]
    enabled: bool = True


class RepositorySettings(SourceSettings):
    """A Source that is also a repository, and so a place where Tickets work."""

    protected_paths: tuple[Annotated[str, Field(min_length=1)], ...] = (".github/workflows/",)
    prepare: Annotated[str, Dormant] = ""
    prepare_timeout_seconds: Annotated[int, Dormant] = Field(600, ge=1)
    prepare_env: Annotated[dict[str, Secret], Dormant] = {}
    services: Annotated[str, Dormant] = ""
    allowed_hosts: Annotated[tuple[str, ...], Words, Dormant] = ()
    merge_max_lines: Annotated[int, Dormant] = Field(200, ge=0)
