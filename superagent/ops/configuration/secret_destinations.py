"""A secret that a form cannot show must not be readable by pointing it at one's own server."""

from collections.abc import Iterator

from django.utils.translation import gettext as _
from pydantic import SecretStr

from superagent.config.fields import Table
from superagent.config.registries import Registries
from superagent.config.schema import Models
from superagent.config.store import Document
from superagent.core.ports.source_kind import source_kind
from superagent.ops.configuration import documents
from superagent.ops.configuration.sign_in_providers import KINDS
from superagent.ops.configuration.validation import Validated

KEYLESS = ("openai-compatible", "ollama")  # at a configured address, these read no key from the environment
# A key, its secret, and the addresses to which that may be sent.
Use = tuple[str, str, tuple[object, ...]]


def redirected_secrets(before: Document, after: Validated, changes: Document) -> Iterator[tuple[str, str]]:
    """Yields a key and a message for each secret that would go somewhere new and was not typed in these changes."""
    typed = {value.strip() for _key, value in documents.leaves(changes) if isinstance(value, str)}
    old = list(_uses(_parsed(before)))
    stored, known = {secret for _key, secret, _to in old}, {(secret, to) for _key, secret, to in old}
    refused = set()
    for key, secret, to in _uses(after):
        if secret not in stored | {""} or (secret, to) in known or (secret and secret in typed):
            continue
        if not secret:
            yield key, _("Type the key for this address. The one in the environment is not sent to a new address.")
        elif (secret, to) not in refused or not key.startswith("models."):
            yield key, _("The address has changed. Type this secret again, so that the stored one is not sent there.")
        refused.add((secret, to))


def _parsed(document: Document) -> Validated:
    parsed = Validated(
        models=Models.model_validate(document.get("models", {})),
        registries=Registries.model_validate(document.get("registries", {})),
    )
    for name, raw in document.get("sources", {}).items():
        if schema := source_kind(raw["kind"]).settings_schema:
            parsed.sources[name] = schema.model_validate(raw)
    for name, raw in document.get("sign_in", {}).items():
        parsed.sign_in[name] = KINDS[raw["kind"]].model_validate(raw)
    for kind in document.keys() - {"models", "execution", "registries", "policy", "prompts", "sources", "sign_in"}:
        if account := source_kind(kind).account_schema:
            parsed.accounts[kind] = {name: account.model_validate(raw) for name, raw in document[kind].items()}
    return parsed


def _uses(parsed: Validated) -> Iterator[Use]:
    for role, own in parsed.models:
        model = own.over(parsed.models.default)
        # Without a key of its own, any other provider's client takes the one in the environment.
        if model.api_key or (model.base_url and model.provider not in KEYLESS and own.model_fields_set):
            yield f"models.{role}.api_key", model.api_key.get_secret_value(), (model.provider, model.base_url)
    yield from _in_table("registries", parsed.registries)
    for section, tables in parsed.named_tables.items():
        for name, table in tables.items():
            yield from _in_table(f"{section}.{name}", table)


def _in_table(key: str, table: Table) -> Iterator[Use]:
    addresses = tuple(value for name, value in table if name in {"domain", "issuer", "url"} or name.endswith("_url"))
    for name, value in table:
        if isinstance(value, SecretStr) and value and addresses:
            yield f"{key}.{name}", value.get_secret_value(), addresses
        elif isinstance(value, Table):
            yield from _in_table(f"{key}.{name}", value)
        elif isinstance(value, tuple):
            for number, item in enumerate(value):
                if isinstance(item, Table):
                    yield from _in_table(f"{key}.{name}[{number}]", item)
