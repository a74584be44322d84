"""Who was in a Source's synced group before it was replaced, kept until the new group has been read.

They may start nothing meanwhile. But any of them may be in the new group too, so their Mandates are not yet questioned.
"""

from collections.abc import Collection

from django.utils import timezone
from pydantic import AwareDatetime, BaseModel

from superagent.core.threads.models import Source

_KEY = "former_members"


class FormerMembers(BaseModel):
    ids: frozenset[str]
    since: AwareDatetime


def of(source: Source) -> FormerMembers | None:
    return FormerMembers.model_validate(source.state[_KEY]) if _KEY in source.state else None


def includes(source: Source, actor_id: str) -> bool:
    former = of(source)
    return former is not None and actor_id in former.ids


def add(source: str, ids: Collection[str]) -> None:
    row = Source.objects.select_for_update(no_key=True).get(name=source)
    before = of(row) or FormerMembers(ids=frozenset(), since=timezone.now())
    row.state[_KEY] = FormerMembers(ids=before.ids.union(ids), since=before.since).model_dump(mode="json")
    row.save(update_fields=["state"])


def forget(source: str) -> FormerMembers | None:
    """Returns those who were kept, if any."""
    row = Source.objects.select_for_update(no_key=True).get(name=source)
    if former := of(row):
        del row.state[_KEY]
        row.save(update_fields=["state"])
    return former
