"""The `[models]` and `[execution]` tables, and the keys that every Source has."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from django.core.exceptions import ImproperlyConfigured
from django.utils.translation import gettext
from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator

from superagent.config.fields import MULTILINE, OVERRIDE, AnyCase, OptionalAddress, Table, Words, offering
from superagent.config.fields import gettext_noop as _
from superagent.config.host_syntax import HostEntry
from superagent.config.secrets import NO_SECRET, Secret, is_reference

ModelRole = Literal["eval", "worker", "rehearsal"]
PROVIDERS = (
    *("alibaba", "anthropic", "azure", "bedrock", "deepseek", "google"),
    *("moonshot", "ollama", "openai", "openai-compatible", "openrouter"),
)
_PRICES = ("input_usd_per_mtok", "cached_input_usd_per_mtok", "output_usd_per_mtok")


class ModelSettings(Table):
    provider: Annotated[str, AnyCase] = Field(
        default="",
        title=_("Provider"),
        description=_("For any other, choose openai-compatible and give its address."),
        json_schema_extra=offering(*PROVIDERS),
    )
    name: str = Field(default="", title=_("Model"), description=_("As the provider names it. It must call tools."))
    base_url: OptionalAddress = Field(
        default="", title=_("Address"), description=_("Needed for openai-compatible and azure.")
    )
    api_key: Secret = Field(
        default=NO_SECRET, title=_("API key"), description=_("Without one, the provider's usual variable is read.")
    )
    region: str = Field(
        default="", pattern=r"^[a-z0-9-]*$", title=_("Region"), description=_("For bedrock, such as us-east-1.")
    )
    input_usd_per_mtok: float | None = Field(
        None, ge=0, title=_("Input price"), description=_("US dollars per million tokens. Known models need none.")
    )
    cached_input_usd_per_mtok: float | None = Field(
        None, ge=0, title=_("Cached input price"), description=_("For input that the provider reads from its cache.")
    )
    output_usd_per_mtok: float | None = Field(
        None, ge=0, title=_("Output price"), description=_("Without a price, only the caps on tokens and steps apply.")
    )
    context_tokens: int | None = Field(None, ge=1024, title=_("Context window"), description=_("In tokens."))
    max_output_tokens: int | None = Field(
        None, ge=16, title=_("Longest answer"), description=_("In tokens. If not set, it adapts to the model.")
    )
    timeout_seconds: int = Field(
        600, ge=1, le=86_400, title=_("Time for a worker's call"), description=_("In seconds.")
    )

    form_sections = {
        _("Prices"): _PRICES,
        _("Limits"): ("context_tokens", "max_output_tokens", "timeout_seconds"),
    }

    @property
    def has_price(self) -> bool:
        return any(getattr(self, key) is not None for key in _PRICES)

    def over(self, default: Self) -> Self:
        """Lay these keys over the default's, whose API key goes to no other provider and price to no other model."""
        own = {key: getattr(self, key) for key in self.model_fields_set}
        if self.provider not in {"", default.provider}:
            return self
        if self.name not in {"", default.name}:
            own = dict.fromkeys([*_PRICES, "context_tokens", "max_output_tokens"]) | own
        return default.model_copy(update=own)


class Models(Table):
    default: ModelSettings = Field(default=ModelSettings(), title=_("Default model"))
    eval: ModelSettings = Field(default=ModelSettings(), title=_("Another model for Evals"), json_schema_extra=OVERRIDE)
    worker: ModelSettings = Field(ModelSettings(), title=_("Another model for workers"), json_schema_extra=OVERRIDE)
    rehearsal: ModelSettings = Field(
        ModelSettings(), title=_("Another model for rehearsals"), json_schema_extra=OVERRIDE
    )

    def for_role(self, role: ModelRole) -> ModelSettings | None:
        rehearsal = self.rehearsal if self.rehearsal.model_fields_set else self.worker
        model = {"eval": self.eval, "worker": self.worker, "rehearsal": rehearsal}[role].over(self.default)
        return model if model.name else model_from_environment()


def model_from_environment() -> ModelSettings | None:
    if not (given := os.environ.get("SUPERAGENT_MODEL", "").strip()):
        return None
    provider, _colon, name = given.partition(":")
    if not provider or not name:
        raise ImproperlyConfigured(
            f"SUPERAGENT_MODEL: must be PROVIDER:NAME, like deepseek:deepseek-flash, not {given!r}"
        )
    return ModelSettings(provider=provider, name=name)


def _showable(path: Path) -> Path:
    if not path.is_absolute() or ".." in path.parts:
        raise ValueError(gettext("must be an absolute path, without .."))
    if path.parts[1:2] in {(), ("proc",), ("dev",)}:
        raise ValueError(gettext("must not be /, or lie in /proc or /dev: the sandbox has its own"))
    return path


def _variable(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError(gettext("a variable's name has letters, digits and underscores, and starts with no digit"))
    return name


def _plain_variable(name: str) -> str:
    if name in {"PATH", "HOME"}:
        raise ValueError(gettext("the sandbox sets PATH and HOME; to add a directory to PATH, use the key path"))
    if is_reference({name: ""}):
        raise ValueError(
            gettext("is how a secret is given, and these variables hold none; use prepare_env for a secret")
        )
    return _variable(name)


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _as_text(value: object) -> object:
    """Turn a number or a boolean into text, since people write `PORT = 8080` and `CI = true`."""
    if isinstance(value, dict):
        raise ValueError(gettext("must be plain text, which the worker can read; use prepare_env for a secret"))
    return str(value).lower() if isinstance(value, bool | int) else value


def _searchable(path: Path) -> Path:
    if ":" in str(path):
        raise ValueError(gettext("must be one directory, without a colon"))
    return _showable(path)


def _command(value: object) -> object:
    if isinstance(value, str):
        raise ValueError(gettext('must be a list of the program and its arguments, like ["my-agent", "--acp"]'))
    return value


Executor = Literal["builtin", "acp"]
Dollars = Annotated[float, Field(ge=0, le=1e6)]
# TOML has no null, so an empty text is what unsets a key.
Unsettable = BeforeValidator(lambda value: None if value == "" else value)


class AgentKeys(Table):
    """Which outside agent `executor = "acp"` runs."""

    acp_preset: Annotated[Literal["dsh"] | None, Unsettable, AnyCase] = Field(
        default=None, title=_("Agent preset"), description=_("For the acp Executor. dsh is DeepSeek Harness.")
    )
    acp_command: Annotated[tuple[str, ...], BeforeValidator(_command)] = Field(
        (), title=_("Agent command"), description=_("In place of a preset: the program and its arguments, one a line.")
    )

    @property
    def names_an_agent(self) -> bool:
        return bool(self.acp_preset or self.acp_command)

    @field_validator("acp_command")
    @classmethod
    def _one_agent(cls, command: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        if command and info.data.get("acp_preset"):
            raise ValueError(
                gettext('give this or acp_preset, not both; acp_preset = "" or acp_command = [] removes one')
            )
        if command and not command[0]:
            raise ValueError(gettext("must start with a program"))
        return command


class Execution(AgentKeys):
    executor: Annotated[Executor, AnyCase] = Field(
        default="builtin", title=_("Executor"), description=_("The built-in worker, or with acp an agent of your own.")
    )
    max_workers: int = Field(
        3, ge=1, le=16, strict=True, title=_("Workers at once"), description=_("Over all machines, 1 to 16.")
    )
    eval_timeout_seconds: int = Field(
        120, ge=30, le=600, title=_("Time for an Eval"), description=_("In seconds, 30 to 600.")
    )
    sandbox: Annotated[Literal["bubblewrap", "none"], AnyCase] = Field(
        "bubblewrap", title=_("Sandbox"), description=_("With none, a worker can read every secret on the machine.")
    )
    read_only_paths: tuple[Annotated[Path, AfterValidator(_showable)], ...] = Field(
        default=(), title=_("Read-only paths"), description=_("Toolchains outside the system directories, one a line.")
    )
    memory_mb: int = Field(4096, ge=128, le=10**7, title=_("Memory in MB"))
    disk_mb: int = Field(20_480, ge=16, le=10**9, title=_("Disk space per Ticket in MB"))
    max_processes: int = Field(1024, ge=32, le=10**6, title=_("Processes"))
    tmp_mb: int = Field(2048, ge=1, le=10**7, title=_("Size of /tmp in MB"))
    min_free_mb: int = Field(
        1024, ge=0, le=10**12, title=_("Free disk space in MB"), description=_("With less than this, turns wait.")
    )
    ticket_usd: Dollars = Field(
        5, title=_("US dollars per Ticket"), description=_("A Ticket at a cap is blocked until someone grants more.")
    )
    ticket_tokens: int = Field(20_000_000, ge=0, le=10**12, title=_("Tokens per Ticket"))
    ticket_steps: int = Field(300, ge=0, le=10**6, title=_("Steps per Ticket"))
    daily_usd: Dollars = Field(
        50, title=_("US dollars per day"), description=_("By UTC. Work that nobody asked for may use half.")
    )
    daily_tokens: int = Field(200_000_000, ge=0, le=10**12, title=_("Tokens per day"))
    keep_deliveries_days: int = Field(
        30, ge=1, le=36_500, title=_("Days to keep deliveries"), description=_("One that failed stays until replayed.")
    )
    keep_transcripts_days: int = Field(
        90, ge=1, le=36_500, title=_("Days to keep transcripts"), description=_("From the end of the Ticket.")
    )
    keep_workspaces_days: int = Field(
        7, ge=1, le=36_500, title=_("Days to keep workspaces"), description=_("From the end of the Ticket.")
    )

    form_sections = {
        _("Spending"): ("ticket_usd", "ticket_tokens", "ticket_steps", "daily_usd", "daily_tokens"),
        _("Sandbox"): (
            *("sandbox", "read_only_paths", "memory_mb", "max_processes"),
            *("tmp_mb", "disk_mb", "min_free_mb"),
        ),
        _("Retention"): ("keep_deliveries_days", "keep_transcripts_days", "keep_workspaces_days"),
        _("Your own agent"): ("executor", "acp_preset", "acp_command"),
    }

    def agent_for(self, repository: "RepositorySettings") -> AgentKeys | None:
        """Returns the table that names the repository's outside agent, or None for the built-in worker."""
        if (repository.executor or self.executor) == "builtin":
            return None
        return repository if repository.names_an_agent else self

    def showing(self, paths: Sequence[Path]) -> Self:
        return self.model_copy(update={"read_only_paths": (*self.read_only_paths, *paths)})


class SourceSettings(Table):
    kind: Annotated[str, AnyCase]
    enabled: bool = Field(
        default=True, title=_("Switched on"), description=_("A Source is switched off, never deleted.")
    )

    def workplaces(self) -> dict[str, str]:
        """Returns the Sources in whose repositories this Source's Tickets work, by the key that names each."""
        return {}


class RepositorySettings(AgentKeys, SourceSettings):
    """A Source that is also a repository, and so a place where Tickets work."""

    protected_paths: tuple[Annotated[str, Field(min_length=1)], ...] = Field(
        default=(".github/workflows/",),
        title=_("Protected paths"),
        description=_("Files and directories, one a line. A commit that touches one is not pushed."),
    )
    prepare: str = Field(
        default="",
        title=_("Prepare command"),
        description=_("Leave it empty to set the repository up from its own files. It runs with network."),
        json_schema_extra=MULTILINE,
    )
    prepare_timeout_seconds: int = Field(600, ge=1, le=86_400, title=_("Time to prepare"), description=_("In seconds."))
    prepare_env: dict[Annotated[str, AfterValidator(_variable)], Secret] = Field(
        {}, title=_("Variables for preparing"), description=_("They are secrets, and the worker never gets them.")
    )
    env: dict[Annotated[str, AfterValidator(_plain_variable)], Annotated[str, BeforeValidator(_as_text)]] = Field(
        default={}, title=_("Variables"), description=_("For set-up and the worker, so they must hold no secret.")
    )
    path: tuple[Annotated[Path, AfterValidator(_searchable)], ...] = Field(
        default=(),
        title=_("Directories for PATH"),
        description=_("One a line. They go before the others, and the sandbox shows them read-only."),
    )
    downloads: bool = Field(
        default=True,
        title=_("Package downloads"),
        description=_("A worker may download packages from the registries. It can never upload."),
    )
    services: str = Field(
        default="",
        title=_("Services command"),
        description=_("Starts at each turn: a test database, for example."),
        json_schema_extra=MULTILINE,
    )
    allowed_hosts: Annotated[tuple[HostEntry, ...], Words] = Field(
        (),
        max_length=200,
        title=_("Allowed hosts"),
        description=_("HOST or HOST:PORT, one a line. A worker reaches nothing else."),
    )
    verify: Annotated[tuple[Annotated[str, Field(min_length=1)], ...] | None, BeforeValidator(_as_list)] = Field(
        default=None,
        max_length=20,
        title=_("Commands that verify a change"),
        description=_(
            "One a line, run before each push. If empty, those that set-up found. "
            "To run none, type only a pair of square brackets."
        ),
    )
    verify_timeout_seconds: int = Field(
        600, ge=1, le=86_400, title=_("Time to verify"), description=_("In seconds, for each run of a command.")
    )
    sign_off: bool = Field(
        default=False,
        title=_("Sign commits off"),
        description=_("Adds a Signed-off-by line for the agent to each of its commits."),
    )
    merge_max_lines: int = Field(
        200,
        ge=0,
        title=_("Line limit for auto-merge"),
        description=_("Additions plus deletions. It matters only if the account has a merge token."),
    )
    executor: Annotated[Executor | None, Unsettable, AnyCase] = Field(
        default=None, title=_("Executor"), description=_("If not set, the one under Execution.")
    )

    form_sections = {
        _("Workspace"): (
            *("prepare", "prepare_timeout_seconds", "prepare_env", "env", "path"),
            *("services", "downloads", "allowed_hosts"),
        ),
        _("Publishing"): ("verify", "verify_timeout_seconds", "protected_paths", "sign_off", "merge_max_lines"),
        _("Your own agent"): ("executor", "acp_preset", "acp_command"),
    }
