"""Checking a whole configuration: each table against its schema, then the tables against each other."""

import difflib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from django.conf import settings
from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from policy.schema import Policy
from superagent.config.fields import Name, Table
from superagent.config.schema import Execution, Models, ModelSettings, SourceSettings
from superagent.config.store import Document
from superagent.core.ports import source_kind
from superagent.ops.config_file import BadConfiguration

T = TypeVar("T", bound=Table)

COMMON_PROVIDERS = ("openai-compatible", "deepseek", "openai", "anthropic")
NAMED_TABLES: TypeAdapter[dict[str, dict[str, Any]]] = TypeAdapter(dict[Name, dict[str, Any]])


@dataclass
class Checked:
    models: Models = field(default_factory=Models)
    execution: Execution = field(default_factory=Execution)
    policy: Policy = field(default_factory=Policy)
    sources: dict[str, SourceSettings] = field(default_factory=dict)
    accounts: dict[str, dict[str, Table]] = field(default_factory=dict)  # by kind, then by name


def check(document: Document, directory: Path) -> Checked:
    """Raises BadConfiguration with everything that is wrong. Secret files are looked for in `directory`."""
    checker = _Checker(directory)
    checked = checker.tables(document)
    if not checker.errors:
        checker.links(checked)
    if checker.errors:
        raise BadConfiguration("\n".join(f"{key}: {cause}" for key, cause in checker.errors))
    return checked


class _Checker:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self.errors: list[tuple[str, str]] = []

    def tables(self, document: Document) -> Checked:
        schemas = {name: schema for name in settings.SOURCE_KINDS if (schema := source_kind(name).account_schema)}
        sections = ["models", "execution", "policy", "sources", *schemas]
        self.errors += [(key, _unknown(key, sections)) for key in document if key not in sections]
        self.errors += [(key.lstrip("."), "must not hold a NUL character") for key in _with_nul("", document)]
        checked = Checked(
            models=self._table(Models, "models", document.get("models", {})) or Models(),
            execution=self._table(Execution, "execution", document.get("execution", {})) or Execution(),
            policy=self._table(Policy, "policy", document.get("policy", {})) or Policy(),
        )
        for kind, schema in schemas.items():
            tables = {name: self._table(schema, f"{kind}.{name}", raw) for name, raw in self._named(kind, document)}
            checked.accounts[kind] = {name: table for name, table in tables.items() if table}
        for name, raw in self._named("sources", document):
            if (kind := str(raw.get("kind", "")).strip().lower()) not in settings.SOURCE_KINDS:
                self.errors.append((f"sources.{name}.kind", f"must be one of: {', '.join(settings.SOURCE_KINDS)}"))
            elif source := self._table(source_kind(kind).settings_schema, f"sources.{name}", raw):
                checked.sources[name] = source
        return checked

    def links(self, checked: Checked) -> None:
        for kind in settings.SOURCE_KINDS:
            sources = {name: source for name, source in checked.sources.items() if source.kind == kind}
            self.errors += source_kind(kind).problems(sources, checked.accounts.get(kind, {}))
        for name, lists in checked.policy.sources.items():
            if not (source := checked.sources.get(name)):
                self.errors.append((f"policy.sources.{name}", f"there is no table [sources.{name}]"))
                continue
            scopes = source_kind(source.kind).scopes(source)
            for scope in lists.admission.keys() - set(scopes):
                self.errors.append((f"policy.sources.{name}.admission.{scope}", _unknown(scope, scopes)))
        for role, own in checked.models:
            if own.model_fields_set:
                self._model(f"models.{role}", own.over(checked.models.default))

    def _model(self, key: str, model: ModelSettings) -> None:
        required = ["provider", "name", *(["base_url"] if model.provider == "openai-compatible" else [])]
        self.errors += [(f"{key}.{name}", "is required") for name in required if not getattr(model, name)]
        if model.provider and model.provider not in COMMON_PROVIDERS:
            from executor import providers  # takes seconds

            try:
                providers.provider_class(model.provider)
            except providers.Unusable as error:
                self.errors.append((f"{key}.provider", str(error)))

    def _named(self, section: str, document: Document) -> Iterable[tuple[str, dict[str, Any]]]:
        try:
            return NAMED_TABLES.validate_python(document.get(section, {})).items()
        except ValidationError as error:
            self.errors += [_describe(section, each) for each in error.errors()]
            return []

    def _table(self, schema: type[T], key: str, raw: object) -> T | None:
        try:
            return schema.model_validate(raw, context={"directory": self._directory})
        except ValidationError as error:
            self.errors += [_describe(key, each) for each in error.errors()]
            return None


def _describe(prefix: str, error: ErrorDetails) -> tuple[str, str]:
    """Never shows the value, which may be a secret."""
    key = prefix + "".join(
        f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"] if part != "[key]"
    )
    match error["type"]:
        case "extra_forbidden":
            return key, _unknown(str(error["loc"][-1]), _keys_of(Table), list_all=False)
        case "missing":
            return key, "is required"
        case "model_type" | "dict_type":
            return key, "must be a table"
        case "tuple_type":
            return key, "must be a list"
        case _:
            return key, re.sub(r"^(Input|String) should", "must", error["msg"].removeprefix("Value error, "))


def _with_nul(key: str, value: object) -> Iterator[str]:
    """PostgreSQL, an environment and a command line all refuse it."""
    match value:
        case str() if "\0" in value:
            yield key
        case list():
            for number, item in enumerate(value):
                yield from _with_nul(f"{key}[{number}]", item)
        case dict():
            for name, item in value.items():
                yield from _with_nul(key, name)
                yield from _with_nul(f"{key}.{name}", item)


def _unknown(key: str, known: Iterable[str], *, list_all: bool = True) -> str:
    others = [each for each in known if each != key]
    if close := difflib.get_close_matches(key.lower(), others, n=1, cutoff=0.8):
        return f"unknown key; did you mean {close[0]}?"
    return f"unknown key; there are: {', '.join(others)}" if list_all else "unknown key in this table"


def _keys_of(schema: type[Table]) -> set[str]:
    return set(schema.model_fields).union(*map(_keys_of, schema.__subclasses__()))
