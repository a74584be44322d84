"""What people are called, where a Source's events give only their ids. A name is shown, and never grants anything."""

from collections.abc import Collection, Iterable, Mapping

from superagent.config.text import shorten
from superagent.core.threads.models import Alias

LONGEST_NAME = 100


def learn(source: str, names: Mapping[str, str]) -> None:
    """Store people's names by their ids. An empty name records that the Source was asked and had none."""
    tidied = {actor_id: shorten(" ".join(name.split()), LONGEST_NAME) for actor_id, name in names.items()}
    rows = [Alias(source_id=source, actor_id=actor_id, name=name) for actor_id, name in sorted(tidied.items())]
    Alias.objects.bulk_create(rows, update_conflicts=True, unique_fields=["source", "actor_id"], update_fields=["name"])


def names(source: str, ids: Iterable[str]) -> dict[str, str]:
    """Returns the stored names by id, for the ids that the Source has been asked about."""
    return dict(Alias.objects.filter(source=source, actor_id__in=list(ids)).values_list("actor_id", "name"))


def names_by_source(ids: Mapping[str, Collection[str]]) -> dict[str, dict[str, str]]:
    """Returns each Source's names by id, in one query. They are sorted by name, and empty names are left out."""
    rows = Alias.objects.filter(actor_id__in={each for listed in ids.values() for each in listed}).exclude(name="")
    found: dict[str, dict[str, str]] = {source: {} for source in ids}
    for row in rows.order_by("name"):
        if row.actor_id in ids.get(row.source_id, ()):
            found[row.source_id][row.actor_id] = row.name
    return found


def name_of(source: str, actor_id: str) -> str:
    return names(source, [actor_id]).get(actor_id) or actor_id
