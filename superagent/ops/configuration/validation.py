"""Validating a whole configuration: each table against its schema, then the tables against each other."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from django.conf import settings
from django.utils.translation import gettext as _
from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from policy.schema import Policy
from prompts.schema import Prompts
from superagent.config.fields import Name, Table, gettext_noop
from superagent.config.registries import Registries
from superagent.config.schema import PROVIDERS, Execution, Models, RepositorySettings, SourceSettings
from superagent.config.secrets import lost_in
from superagent.config.store import Document
from superagent.core.ports.source_kind import source_kind
from superagent.ops.configuration.config_file import BadKeys
from superagent.ops.configuration.sign_in_providers import KINDS, Provider

T = TypeVar("T", bound=Table)

NAMED_TABLES: TypeAdapter[dict[str, dict[str, Any]]] = TypeAdapter(dict[Name, dict[str, Any]])
# Our words for pydantic's types of error. `limit` is the bound or the choices that the value missed.
PYDANTIC_ERRORS = {
    "missing": gettext_noop("is required"),
    "model_type": gettext_noop("must be a table"),
    "dict_type": gettext_noop("must be a table"),
    "tuple_type": gettext_noop("must be a list"),
    "greater_than": gettext_noop("must be greater than {limit}"),
    "greater_than_equal": gettext_noop("must be greater than or equal to {limit}"),
    "less_than_equal": gettext_noop("must be less than or equal to {limit}"),
    "finite_number": gettext_noop("must be a finite number"),
    "less_than": gettext_noop("must be less than {limit}"),
    **dict.fromkeys(["int_type", "int_from_float", "int_parsing"], gettext_noop("must be a valid integer")),
    **dict.fromkeys(["float_type", "float_parsing"], gettext_noop("must be a number")),
    **dict.fromkeys(["bool_type", "bool_parsing"], gettext_noop("must be true or false")),
    **dict.fromkeys(["string_type", "path_type"], gettext_noop("must be text")),
    **dict.fromkeys(["string_too_short", "too_short"], gettext_noop("must not be empty")),
    "string_too_long": gettext_noop("must have at most {limit} characters"),
    "too_long": gettext_noop("must have at most {limit} entries"),
    **dict.fromkeys(["literal_error", "enum"], gettext_noop("must be {limit}")),
}
# What each pattern of a schema asks for.
PATTERNS = {
    r"^[a-z0-9-]*$": gettext_noop("must have only small letters, digits and hyphens"),
    r"^[^\n]*$": gettext_noop("must be one line"),
}
UNFIT = gettext_noop("is not a value that this setting takes")


@dataclass
class Validated:
    models: Models = field(default_factory=Models)
    execution: Execution = field(default_factory=Execution)
    registries: Registries = field(default_factory=Registries)
    policy: Policy = field(default_factory=Policy)
    prompts: Prompts = field(default_factory=Prompts)
    sources: dict[str, SourceSettings] = field(default_factory=dict)
    accounts: dict[str, dict[str, Table]] = field(default_factory=dict)  # by kind, then by name
    sign_in: dict[str, Provider] = field(default_factory=dict)
    lost_secrets: list[str] = field(default_factory=list)  # they read as empty, and may be entered one at a time

    @property
    def named_tables(self) -> dict[str, Mapping[str, Table]]:
        return {"sources": self.sources, "sign_in": self.sign_in, **self.accounts}


def validate(document: Document, directory: Path, *, prune: bool = False) -> Validated:
    """Returns the parsed tables, or raises BadKeys with all that is wrong. Secret files are looked for in `directory`.

    With `prune`, admission rows for scopes that a Source no longer has are dropped, since no form shows them.
    """
    parser = _TableParser(directory)
    parsed = parser.parse(document)
    if prune and not parser.errors:
        _prune(parsed)
    parsed.lost_secrets = lost_in(document)
    between = (error for error in _errors_between_tables(parsed) if error[0] not in parsed.lost_secrets)
    if errors := parser.errors or list(between):
        raise BadKeys(errors)
    return parsed


def _prune(parsed: Validated) -> None:
    tables = dict(parsed.policy.sources)
    for name in tables.keys() & parsed.sources.keys():
        source = parsed.sources[name]
        scopes = source_kind(source.kind).scopes(source)
        rows = {scope: row for scope, row in tables[name].admission.items() if scope in scopes}
        tables[name] = tables[name].model_copy(update={"admission": rows})
    parsed.policy = parsed.policy.model_copy(update={"sources": tables})


class _TableParser:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self.errors: list[tuple[str, str]] = []

    def parse(self, document: Document) -> Validated:
        schemas = {name: schema for name in settings.SOURCE_KINDS if (schema := source_kind(name).account_schema)}
        sections = ["models", "execution", "registries", "policy", "prompts", "sources", "sign_in", *schemas]
        self.errors += [(key, _unknown(key, sections)) for key in document if key not in sections]
        self.errors += [(key.lstrip("."), _("must not hold a NUL character")) for key in _with_nul("", document)]
        parsed = Validated(
            models=self._table(Models, "models", document.get("models", {})) or Models(),
            execution=self._table(Execution, "execution", document.get("execution", {})) or Execution(),
            registries=self._table(Registries, "registries", document.get("registries", {})) or Registries(),
            policy=self._table(Policy, "policy", document.get("policy", {})) or Policy(),
            prompts=self._table(Prompts, "prompts", document.get("prompts", {})) or Prompts(),
        )
        for kind, schema in schemas.items():
            tables = {name: self._table(schema, f"{kind}.{name}", raw) for name, raw in self._named(kind, document)}
            parsed.accounts[kind] = {name: table for name, table in tables.items() if table}
        kinds = {name: shape for name in settings.SOURCE_KINDS if (shape := source_kind(name).settings_schema)}
        for name, raw in self._named("sources", document):
            if name in settings.SOURCE_KINDS.keys() - kinds.keys():
                self.errors.append((f"sources.{name}", _("this name is that of a built-in Source; choose another")))
            elif source := self._table_of_its_kind(kinds, f"sources.{name}", raw):
                parsed.sources[name] = source
        for name, raw in self._named("sign_in", document):
            if provider := self._table_of_its_kind(KINDS, f"sign_in.{name}", raw):
                parsed.sign_in[name] = provider
        return parsed

    def _table_of_its_kind(self, kinds: Mapping[str, type[T]], key: str, raw: dict[str, Any]) -> T | None:
        if schema := kinds.get(str(raw.get("kind", "")).strip().lower()):
            return self._table(schema, key, raw)
        self.errors.append((f"{key}.kind", _("must be one of: {names}").format(names=", ".join(kinds))))
        return None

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


def _errors_between_tables(parsed: Validated) -> Iterator[tuple[str, str]]:
    for kind in settings.SOURCE_KINDS:
        sources = {name: source for name, source in parsed.sources.items() if source.kind == kind}
        yield from source_kind(kind).problems(sources, parsed.accounts.get(kind, {}))
    yield from _unknown_workplaces(parsed.sources)
    for name, lists in parsed.policy.sources.items():
        if not (source := parsed.sources.get(name)):
            yield f"policy.sources.{name}", _("there is no table [sources.{name}]").format(name=name)
            continue
        if lists.sync and (cause := source_kind(source.kind).group_problem(lists.sync)):
            yield f"policy.sources.{name}.sync", cause
        if lists.synced:
            yield f"policy.sources.{name}.synced", _("is filled by a sync; list people under allowed")
        scopes = source_kind(source.kind).scopes(source)
        for scope in lists.admission.keys() - set(scopes):
            yield f"policy.sources.{name}.admission.{scope}", _unknown(scope, scopes)
    yield from _unusable_models(parsed.models)
    yield from _without_an_agent(parsed)
    yield from _without_an_address(parsed.registries)
    yield from _unusable_providers(parsed.sign_in)


def _unusable_models(models: Models) -> Iterator[tuple[str, str]]:
    given = {f"models.{role}": own.over(models.default) for role, own in models if own.model_fields_set}
    for key, model in given.items():
        required = ["provider", "name", *(["base_url"] if model.provider == "openai-compatible" else [])]
        yield from ((f"{key}.{name}", _("is required")) for name in required if not getattr(model, name))
        if model.provider and model.provider not in PROVIDERS:
            from executor.llm.providers import connect  # takes seconds

            try:
                connect.provider_class(model.provider)
            except connect.Unusable as error:
                yield f"{key}.provider", str(error)


def _without_an_agent(parsed: Validated) -> Iterator[tuple[str, str]]:
    if parsed.execution.names_an_agent:
        return
    repositories = {f"sources.{name}": each for name, each in parsed.sources.items()}
    for key, table in ({"execution": parsed.execution} | repositories).items():
        if isinstance(table, Execution | RepositorySettings) and table.executor == "acp" and not table.names_an_agent:
            yield f"{key}.executor", _('acp needs an agent: give acp_preset = "dsh", or acp_command')


def _without_an_address(registries: Registries) -> Iterator[tuple[str, str]]:
    for ecosystem, table in registries:
        if (table.username or table.password) and not table.url:
            yield f"registries.{ecosystem}.url", _("is required")


def _unusable_providers(providers: dict[str, Provider]) -> Iterator[tuple[str, str]]:
    first_at: dict[str, str] = {}
    for name, provider in providers.items():
        if not provider.client_secret:
            yield f"sign_in.{name}.client_secret", _("is required")
        if provider.enabled and (other := first_at.setdefault(provider.authority, name)) != name:
            cause = _("the provider {name} has the same address; switch one of the two off").format(name=other)
            yield f"sign_in.{name}.enabled", cause


def _unknown_workplaces(sources: dict[str, SourceSettings]) -> Iterator[tuple[str, str]]:
    repositories = [name for name, source in sources.items() if isinstance(source, RepositorySettings)]
    cause = _("must name a Source that is a repository; there is none yet")
    if repositories:
        cause = _("must name a Source that is a repository; there are: {names}").format(names=", ".join(repositories))
    for name, source in sources.items():
        for key, workplace in source.workplaces().items():
            if workplace not in repositories:
                yield f"sources.{name}.{key}", cause


def _describe(prefix: str, error: ErrorDetails) -> tuple[str, str]:
    """Returns the key and our message for pydantic's error. It never shows the value, which may be a secret."""
    path = [part for part in error["loc"] if part != "[key]"]
    key = prefix + "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
    if error["type"] == "extra_forbidden":
        return key, _unknown(str(error["loc"][-1]), _keys_of(Table), list_all=False)
    context = error.get("ctx", {})
    if error["type"] == "value_error":
        return key, str(context["error"])
    limit = context.get("max_length", next(iter(context.values()), ""))
    sentence = PYDANTIC_ERRORS.get(error["type"]) or PATTERNS.get(context.get("pattern", ""), UNFIT)
    shown = f"{limit:.15g}" if isinstance(limit, float) else str(limit).replace("' or '", "' " + _("or") + " '")
    return key, _(sentence).format(limit=shown)


def _with_nul(key: str, value: object) -> Iterator[str]:
    """Yields the keys that hold a NUL, which PostgreSQL, an environment and a command line all refuse."""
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
        return _("unknown key; did you mean {key}?").format(key=close[0])
    if not list_all:
        return _("unknown key in this table")
    return _("unknown key; there are: {names}").format(names=", ".join(others))


def _keys_of(schema: type[Table]) -> set[str]:
    return set(schema.model_fields).union(*map(_keys_of, schema.__subclasses__()))
