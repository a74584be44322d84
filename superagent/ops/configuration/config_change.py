"""Changing the configuration: the one operation behind every way of doing so."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from django.db import transaction

from policy import versions
from policy.models import PolicyVersion
from policy.schema import Policy
from prompts import versions as prompt_versions
from superagent.config import store
from superagent.config.fields import Table
from superagent.config.secrets import is_reference
from superagent.config.store import Document
from superagent.core import allowed_list_sync
from superagent.core.policy_changes import adopt
from superagent.core.source_connection import register_source
from superagent.ops import audit
from superagent.ops.configuration import documents
from superagent.ops.configuration.config_file import BadKeys
from superagent.ops.configuration.documents import Basis
from superagent.ops.configuration.secret_destinations import redirected
from superagent.ops.configuration.validation import Checked, check


@dataclass(frozen=True)
class Applied:
    policy_version: int


@transaction.atomic
def apply(changes: Document, *, author: str, directory: Path = Path(), replacing: Basis | None = None) -> Applied:
    """Lay the changes over what is stored, all or nothing. What they omit stays as it is.

    A form is `replacing` one table whole, and gets Stale if that table is no longer what it showed.
    """
    before, version = documents.whole(store.lock()), versions.latest()
    checked = _replaced(before, changes, replacing) if replacing else check(_merged(before, changes), directory)
    sections: dict[str, Mapping[str, Table]] = {"sources": checked.sources, **checked.accounts}
    store.replace(
        {
            "models": _dump(checked.models),
            "execution": _dump(checked.execution),
            "registries": _dump(checked.registries),
            **{section: {name: _dump(table) for name, table in tables.items()} for section, tables in sections.items()},
        }
    )
    prompt_versions.save(checked.prompts, author=author)
    for name in sorted(checked.sources):
        register_source(name, checked.sources[name])
    adopted = adopt(_with_synced(checked.policy, version), author=author)
    for name in sorted(checked.sources):
        allowed_list_sync.schedule(name)
    if keys := documents.changed_keys(before, documents.current()):
        audit.record(author, "configure", ", ".join(keys))
    return Applied(adopted.number)


def drafted_policy(changes: Document, replacing: Basis) -> Policy:
    """The Policy that `apply` would adopt. It refuses what that would, and stores nothing."""
    return _with_synced(_replaced(documents.current(), changes, replacing).policy, versions.latest())


def _with_synced(policy: Policy, version: PolicyVersion | None) -> Policy:
    """The last list stands until the next sync."""
    for name, lists in policy.sources.items():
        if version and lists.sync:
            policy = policy.with_synced(name, version.policy.of(name).synced)
    return policy


def _replaced(before: Document, changes: Document, basis: Basis) -> Checked:
    basis.require_fresh(before)
    checked = check(_merged(documents.without(before, basis.path), changes), Path(), prune=True)
    if refused := list(redirected(before, checked, changes)):
        raise BadKeys(refused)
    return checked


def _merged(stored: object, given: Document) -> Document:
    merged = dict(stored) if isinstance(stored, dict) and not is_reference(stored) else {}
    for key, value in given.items():
        merged[key] = _merged(merged.get(key), value) if isinstance(value, dict) else value
    return merged


def _dump(table: Table) -> Document:
    # Only what was given, so that the rest follows the defaults of whatever version is installed.
    return table.model_dump(mode="json", exclude_unset=True)
