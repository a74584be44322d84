"""Changing the configuration: the one operation behind every way of doing so."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from django.db import transaction

from policy import versions
from policy.schema import Policy
from prompts import versions as prompt_versions
from superagent.config import store
from superagent.config.fields import Table
from superagent.config.secrets import LOST, is_reference, with_sealed
from superagent.config.store import Document
from superagent.core import allowed_list_sync
from superagent.core.policy_changes import adopt
from superagent.core.source_connection import note_new_connection, register_source
from superagent.ops import audit
from superagent.ops.configuration import bound_names, documents, waiting_work
from superagent.ops.configuration.config_file import BadKeys
from superagent.ops.configuration.edit_conflicts import EditBasis
from superagent.ops.configuration.secret_destinations import redirected_secrets
from superagent.ops.configuration.validation import Validated, validate
from superagent.ops.keys import forgetting
from superagent.ops.models import Identity


@dataclass(frozen=True)
class Applied:
    policy_version: int


@transaction.atomic
def apply(changes: Document, *, author: str, directory: Path = Path(), replacing: EditBasis | None = None) -> Applied:
    """Lay the changes over what is stored, all or nothing. What they omit stays as it is.

    A form is `replacing` one table whole, and gets EditConflict if that table is no longer what it showed.
    """
    before, version = documents.whole(store.lock()), versions.latest()
    parsed = _replaced(before, changes, replacing) if replacing else validate(_merged(before, changes), directory)
    earlier = version.policy if version else Policy()
    earlier_groups = allowed_list_sync.groups(earlier)
    single = {"models": parsed.models, "execution": parsed.execution, "registries": parsed.registries}
    named = {section: _dump(tables) for section, tables in parsed.named_tables.items()}
    lost = parsed.lost_secrets
    store.replace(with_sealed(_dump(single) | named, lambda key, sealed: LOST if key in lost else sealed))
    forgetting.resume_once_entered()
    bound_names.follow(parsed.sign_in.values())
    switched_on = [each.authority for each in parsed.sign_in.values() if each.enabled]
    Identity.objects.exclude(authority__in=switched_on).end_sessions()
    prompt_versions.save(parsed.prompts, author=author)
    for name in sorted(parsed.sources):
        register_source(name, parsed.sources[name])
    adopted = adopt(allowed_list_sync.carry_over(parsed.policy, earlier, earlier_groups), author=author)
    for name in sorted(parsed.sources):
        allowed_list_sync.schedule(name)
    if keys := documents.changed_keys(before, documents.current()):
        audit.record(author, "configure", ", ".join(keys))
    for name in sorted(parsed.sources):
        note_new_connection(name, before.get("sources", {}).get(name), keys)
    waiting_work.follow_change(before, keys)
    return Applied(adopted.number)


def drafted_policy(changes: Document, replacing: EditBasis) -> Policy:
    """Returns the Policy as it was typed, without synced members. It raises what `apply` would, and stores nothing."""
    return _replaced(documents.current(), changes, replacing).policy


def _replaced(before: Document, changes: Document, basis: EditBasis) -> Validated:
    basis.require_fresh(before)
    parsed = validate(_merged(documents.without(before, basis.path), changes), Path(), prune=True)
    if refused := list(redirected_secrets(before, parsed, changes)):
        raise BadKeys(refused)
    return parsed


def _merged(stored: object, given: Document) -> Document:
    merged = dict(stored) if isinstance(stored, dict) and not is_reference(stored) else {}
    for key, value in given.items():
        merged[key] = _merged(merged.get(key), value) if isinstance(value, dict) else value
    return merged


def _dump(tables: Mapping[str, Table]) -> Document:
    """Returns only the keys that were given, so that the rest follow the defaults of whatever version is installed."""
    return {name: table.model_dump(mode="json", exclude_unset=True) for name, table in tables.items()}
