"""A package or one of its releases, in the one spelling in which they are compared."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from packaging.utils import canonicalize_version

from executor.setup_plan import Ecosystem

LONGEST_NAME = 300


@dataclass(frozen=True)
class Package:
    ecosystem: Ecosystem
    name: str  # for Maven `group:artifact`, where the group is empty if it is not known
    version: str = ""

    @classmethod
    def named(cls, ecosystem: Ecosystem, name: str, version: str = "") -> Self:
        name, version = (each.strip().casefold()[:LONGEST_NAME] for each in (name, version))
        if ecosystem == "python":
            with suppress(ValueError):
                version = canonicalize_version(version)
        return cls(ecosystem, loosely(name) if ecosystem in {"python", "cargo"} else name, version)

    @property
    def unversioned(self) -> "Package":
        return Package(self.ecosystem, self.name)


def loosely(name: str) -> str:
    """Returns the name without the differences between its separators."""
    return re.sub(r"[-_.]+", "-", name)
