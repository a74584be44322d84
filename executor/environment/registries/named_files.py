"""The files and hosts that a registry's index has named. A process's sandboxes share them: only the index adds any."""

import re
from collections.abc import Iterable
from functools import lru_cache

from executor.environment.registries.location import Location, Origin
from executor.environment.registries.registry import Registry

MOST_HOSTS = 64
# Beyond this many paths and pages, all are forgotten and learnt again from the index.
MOST_REMEMBERED = 100_000


class NamedFiles:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._hosts: dict[Origin, None] = {}
        self._paths: set[str] = set()  # on the registry's own host, kept only if there are credentials to send
        self._template: re.Pattern[str] | None = None
        self.pages: set[str] = set()  # the names of the pages that have been read

    @property
    def hosts(self) -> list[Origin]:
        """The file hosts that the index has named, without the registry's own host."""
        return list(self._hosts)

    def has(self, file: Location) -> bool:
        """Whether the index has named this file on the registry's own host."""
        path = file.path.removesuffix(".metadata")
        is_named = path in self._paths or bool(self._template and self._template.fullmatch(path))
        return is_named and file.origin == self._registry.base.origin

    def add(self, page: str, files: Iterable[Location]) -> None:
        if len(self._paths) + len(self.pages) > MOST_REMEMBERED:
            self._paths, self.pages = set(), set()
        for file in files:
            if file.origin != self._registry.base.origin:
                if len(self._hosts) < MOST_HOSTS:
                    self._hosts[file.origin] = None
            elif self._registry.ecosystem == "cargo":
                self._template = _crates_at(file.path)
            elif self._registry.credentials and file.below(self._registry.base) is None:
                self._paths.add(file.path)
        self.pages.add(page)


@lru_cache(maxsize=64)
def named_by(registry: Registry) -> NamedFiles:
    return NamedFiles(registry)


def _crates_at(template: str) -> re.Pattern[str]:
    if "{" not in template:
        template = template.rstrip("/") + "/{crate}/{version}/download"
    markers = {"{version}": r"\d[\w.+-]*", "{prefix}": r"[\w-]{1,2}(/[\w-]{1,2})?"}
    markers["{lowerprefix}"] = markers["{prefix}"]
    parts = re.split(r"(\{[\w-]+\})", template)
    return re.compile("".join(markers.get(each, r"[\w-]+") if each[:1] == "{" else re.escape(each) for each in parts))
