"""Changing the configuration: the one operation behind every way of doing so."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from django.db import transaction

from policy import versions
from superagent.config import store
from superagent.config.fields import Table, dormant_keys
from superagent.config.secrets import is_reference
from superagent.config.store import Document
from superagent.core.connecting import register_source
from superagent.ops.validation import Checked, check


@dataclass(frozen=True)
class Applied:
    policy_version: int
    dormant: list[str]


@transaction.atomic
def apply(changes: Document, *, author: str, directory: Path = Path()) -> Applied:
    """Lay the changes over what is stored, all or nothing. What they omit stays as it is."""
    stored, version = store.lock(), versions.latest()
    checked = check(_merged(stored | {"policy": version.document if version else {}}, changes), directory)
    sections: dict[str, Mapping[str, Table]] = {"sources": checked.sources, **checked.accounts}
    store.replace(
        {
            "models": _dump(checked.models),
            "execution": _dump(checked.execution),
            **{section: {name: _dump(table) for name, table in tables.items()} for section, tables in sections.items()},
        }
    )
    version = versions.save(checked.policy, author=author)
    for name in sorted(checked.sources):
        register_source(name, checked.sources[name])
    return Applied(version.number, list(_dormant(checked)))


def _merged(stored: object, given: Document) -> Document:
    merged = dict(stored) if isinstance(stored, dict) and not is_reference(stored) else {}
    for key, value in given.items():
        merged[key] = _merged(merged.get(key), value) if isinstance(value, dict) else value
    return merged


def _dump(table: Table) -> Document:
    # Only what was given, so that the rest follows the defaults of whatever version is installed.
    return table.model_dump(mode="json", exclude_unset=True)


def _dormant(checked: Checked) -> Iterator[str]:
    tables: dict[str, Table] = {"policy": checked.policy}
    tables |= {f"policy.sources.{name}": table for name, table in checked.policy.sources.items()}
    tables |= {f"sources.{name}": table for name, table in checked.sources.items()}
    tables |= {f"{kind}.{name}": table for kind, named in checked.accounts.items() for name, table in named.items()}
    for prefix, table in tables.items():
        yield from (f"{prefix}.{key}" for key in dormant_keys(table))
