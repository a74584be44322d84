"""Which repository a Source has, by its numeric id, whatever it is called today."""

from typing import Self

from pydantic import BaseModel

from superagent.core.source_connection import remember
from superagent.core.threads.models import Source


class Whereabouts(BaseModel):
    server: str
    id: int
    known_as: str  # its name when first seen, which Thread keys, Mandates and the mirror keep for good
    name: str  # its name on GitHub now
    names: frozenset[str]  # all that it has had, in lower case

    def called(self, *names: str) -> Self:
        """The last is its name now."""
        return self.model_copy(update={"name": names[-1], "names": self.names | {name.lower() for name in names}})


def stored(source: str) -> Whereabouts | None:
    return in_state(Source.objects.filter(name=source).values_list("state", flat=True).first() or {})


def of(source: str, server: str, configured: str) -> Whereabouts | None:
    """None until GitHub has been asked about the repository that the settings name."""
    return _if_about(stored(source), server, configured)


def of_row(source: Source, server: str, configured: str) -> Whereabouts | None:
    """The same, for a Source that has just been read."""
    return _if_about(in_state(source.state), server, configured)


def in_state(state: dict[str, object]) -> Whereabouts | None:
    return Whereabouts.model_validate(state["repository"]) if "repository" in state else None


def _if_about(found: Whereabouts | None, server: str, configured: str) -> Whereabouts | None:
    return found if found and found.server == server and configured.lower() in found.names else None


def record(source: str, server: str, *, asked_for: str, id: int, name: str) -> Whereabouts:
    before = stored(source)
    first = Whereabouts(server=server, id=id, known_as=asked_for, name=name, names=frozenset())
    now = (before.model_copy(update={"server": server}) if before and before.id == id else first).called(
        asked_for, name
    )
    if now != before:
        remember(source, repository=now.model_dump(mode="json"))
    return now
