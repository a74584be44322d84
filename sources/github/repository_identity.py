"""Which repository a Source has, by its numeric id, whatever it is called today."""

from pydantic import BaseModel

from superagent.core.source_connection import store_state
from superagent.core.threads.models import Source


class RepositoryIdentity(BaseModel):
    server: str
    id: int
    known_as: str  # its name when first seen, which Thread keys, Mandates and the mirror keep for good
    name: str  # its name on GitHub now
    names: frozenset[str]  # all the names that it has had, in lower case


def of(source: str, server: str, configured: str) -> RepositoryIdentity | None:
    """Returns None until GitHub has been asked about the repository that the settings name."""
    return matching(_state_of(source), server, configured)


def matching(state: dict[str, object], server: str, configured: str) -> RepositoryIdentity | None:
    """Like `of`, for a Source whose state has just been read."""
    found = in_state(state)
    return found if found and found.server == server and configured.lower() in found.names else None


def in_state(state: dict[str, object]) -> RepositoryIdentity | None:
    return RepositoryIdentity.model_validate(state["repository"]) if "repository" in state else None


def record(source: str, server: str, asked_for: str, id: int, name: str) -> str:
    """Stores the id and the name that GitHub gave for `asked_for`. Returns the repository's name in Thread keys."""
    before = in_state(_state_of(source))
    known_as, names = (before.known_as, before.names) if before and before.id == id else (asked_for, frozenset())
    names |= {asked_for.lower(), name.lower()}
    now = RepositoryIdentity(server=server, id=id, known_as=known_as, name=name, names=names)
    if now != before:
        store_state(source, repository=now.model_dump(mode="json"))
    return known_as


def _state_of(source: str) -> dict[str, object]:
    return Source.objects.filter(name=source).values_list("state", flat=True).first() or {}
