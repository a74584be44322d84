"""Deciding which addresses lead to a project's own releases, or to its repository."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import Self
from urllib.parse import unquote_plus

from executor.environment.registries.fetcher import Access
from executor.environment.registries.indexes import CARGO_SETTINGS
from executor.environment.registries.location import Location
from executor.environment.registries.registry import Registry
from executor.environment.withheld import layouts
from executor.environment.withheld.layouts import Segments, Subject, decoded, segments_of
from executor.environment.withheld.manifests import published_by
from executor.environment.withheld.packages import Package, loosely
from executor.environment.withheld.pins import pinned_by
from executor.environment.withheld.trimmed_pages import trimmed
from executor.git.tree import Tree
from executor.setup_plan import Ecosystem

# Servers differ on where a path with one of these ends, so its shape tells nothing.
_AMBIGUOUS = re.compile(r"[;?#\\\s]|!/")
_REMOTE = re.compile(r"[\w+.-]+://(?:[^/]*@)?([^/:]*)[^/]*(.*)|(?:[^/@]*@)?([^/:]+):(.*)")
_MAJOR_VERSION = re.compile(r"[/.]v\d+$")
_ENDING = re.compile(r"\.(?:json|html|xml|zip|tgz|tar\.gz|git)$")


@dataclass(frozen=True)
class _Address:
    """A decoded path, with the registries on its host."""

    path: str
    host: str = ""
    registries: Sequence[Registry] = ()

    @classmethod
    def of(cls, location: Location, registries: Sequence[Registry]) -> Self:
        here = [each for each in registries if each.base.origin == location.origin]
        return cls(_path_of(location), location.origin.endpoint.host, here)

    @cached_property
    def segments(self) -> list[str]:
        return segments_of(self.path)

    @cached_property
    def below(self) -> list[tuple[Ecosystem, list[str]]]:
        """The rest of the path below each registry that it lies in."""
        bases = ((each.ecosystem, segments_of(_path_of(each.base))) for each in self.registries)
        return [(kind, self.segments[len(base) :]) for kind, base in bases if self.segments[: len(base)] == base]

    @cached_property
    def inner(self) -> list[str]:
        """The path below the nearest registry, or all of it if it lies in none."""
        return min((rest for _, rest in self.below), key=len, default=self.segments)

    @cached_property
    def shared(self) -> list[str]:
        """The longest start that the path has in common with a registry's. A mirror keeps files beside its index."""
        pairs = (zip(self.segments, segments_of(_path_of(each.base)), strict=False) for each in self.registries)
        starts = ([own for own, _ in takewhile(lambda pair: pair[0] == pair[1], each)] for each in pairs)
        return max(starts, key=len, default=[])

    @cached_property
    def subjects(self) -> list[Subject]:
        pages = (layouts.index_at(ecosystem, rest) for ecosystem, rest in self.below)
        return [*filter(None, pages), *layouts.subjects_of(self.inner, {each.ecosystem for each in self.registries})]


class WithheldReleases:
    """A project's packages and its repository, of which a sandbox gets only the releases that the project pins.

    An address of a known shape is judged by the package that it asks for, and any other by whether it names one at all.
    """

    def __init__(self, packages: Iterable[Package], pins: Iterable[Package], repositories: Sequence[str]) -> None:
        self.packages = frozenset(each.unversioned for each in packages)
        self._repositories = {place for each in repositories for place in _places_of(each)}
        # A module without a dot in its first part, such as `app`, is on no proxy.
        modules = (each.name for each in self.packages if each.ecosystem == "go" and "." in each.name.split("/")[0])
        self._modules = {_MAJOR_VERSION.sub("", each) for each in modules}
        self._artifacts = {each.name for each in self.packages if each.ecosystem == "maven"}
        names = {each.name for each in self.packages if each.ecosystem not in {"go", "maven"}}
        self._names = set(map(loosely, names))
        files = {name.rpartition(":")[2] for name in self._artifacts} | names
        # The file of `@team/ui` is `ui-1.0.0.tgz`, or `team-ui-1.0.0.tgz` if `npm pack` made it.
        self._files = {loosely(form) for name in files for form in (name.split("/")[-1], _without_scope_signs(name))}
        self.pins = frozenset(each for each in pins if self._is_own(each))

    @classmethod
    def of(cls, tree: Tree, repositories: Sequence[str]) -> Self:
        """`repositories` are the repository's addresses, in any of git's spellings. A path gives only its name."""
        names = [path[-1] for each in repositories if (path := _host_and_path(each)[1])]
        published = published_by(tree, names)
        return cls(published.packages, pinned_by(tree, published), repositories)

    def access(self, location: Location, registries: Sequence[Registry]) -> Access:
        if not location.has_safe_path:
            return Access.REFUSED
        query = [decoded(unquote_plus(each)) for each in re.split(r"[&=]", location.target.partition("?")[2]) if each]
        if any(loosely(each) in self._files or self._access_at(_Address(each)) is Access.REFUSED for each in query):
            return Access.REFUSED
        return self._access_at(_Address.of(location, registries))

    def trimmed(self, location: Location, registries: Sequence[Registry], content: bytes) -> bytes:
        subjects = _Address.of(location, registries).subjects
        page = next(each for each in subjects if self._access_to(each) is Access.TRIMMED)
        return trimmed(content, page.package, self.pins)

    def _access_at(self, address: _Address) -> Access:
        if _AMBIGUOUS.search("/".join(address.segments[len(address.shared) :])):
            paths = (_AMBIGUOUS.sub("/", each) for each in (address.path, re.sub(r";[^/]*", "", address.path)))
            is_named = any(self._is_named(replace(address, path=each)) for each in paths)
            return Access.REFUSED if is_named else Access.OPEN
        if not address.subjects:
            return Access.REFUSED if self._is_named(address) else Access.OPEN
        # A forge serves any commit under any file name, so a shape counts there only for what is in a registry.
        is_in_registry = address.below or self._is_repository(address.shared)
        if not is_in_registry and self._is_repository([address.host, *address.segments]):
            return Access.REFUSED
        return max(map(self._access_to, address.subjects))

    def _access_to(self, subject: Subject) -> Access:
        package = subject.package
        if not self._is_own(package):
            return Access.OPEN
        pinned = {pin.version for pin in self.pins if pin.ecosystem == package.ecosystem and _ends(package, pin.name)}
        if package.version in pinned:
            return Access.PINNED
        return Access.TRIMMED if pinned and subject.is_index else Access.REFUSED

    def _is_own(self, package: Package) -> bool:
        if package.ecosystem == "go":
            return self._is_repository(package.name.split("/"))
        if package.ecosystem == "maven":
            return any(_ends(package, each) for each in self._artifacts)
        return package.unversioned in self.packages

    def _is_repository(self, segments: Segments) -> bool:
        """Whether the path goes through the repository or one of its Go modules, in any major version."""
        path = re.sub(r"(?:\.git|\.v\d+)?(?:@[^/]*)?/", "/", f"/{'/'.join(segments)}/".replace("!", ""))
        return any(f"/{each}/" in path for each in (*self._repositories, *self._modules))

    def _is_named(self, address: _Address) -> bool:
        """Whether any part of the path, beyond what it shares with a registry's own, names something withheld."""
        if self._is_repository(address.inner if address.below else [address.host, *address.segments]):
            return True
        rest = address.segments[len(address.shared) :]
        dotted = f".{'.'.join(rest)}.".replace(":", ".")
        if any(f".{each.replace(':', '.').lstrip('.')}." in dotted for each in self._artifacts):
            return True
        scopes = {each for each in rest if each.startswith("@")}
        for above, segment in zip(["", *rest], rest, strict=False):
            scope = f"{above}/" if above in scopes else ""
            stem, *version = layouts.VERSION_START.split(segment, maxsplit=1)
            name = stem if stem == CARGO_SETTINGS else _ENDING.sub("", stem.partition("@")[0])
            if loosely(scope + name) in self._names:
                return True
            if version and not scopes and loosely(stem) in self._files:
                return True
        return False


def _ends(package: Package, name: str) -> bool:
    """Whether the package has this name, after whatever a mirror puts before a Go module or a Maven group."""
    if package.ecosystem == "maven":
        return f".{package.name}".endswith(name if name.startswith(":") else f".{name}")
    return f"/{package.name}".endswith(f"/{name}") if package.ecosystem == "go" else package.name == name


def _path_of(location: Location) -> str:
    return decoded(location.target.partition("?")[0])


def _without_scope_signs(name: str) -> str:
    return name.removeprefix("@").replace("/", "-")


def _host_and_path(repository: str) -> tuple[str, list[str]]:
    found = _REMOTE.fullmatch(address := decoded(repository.strip()))
    host, path = (found[1] or found[3] or "", found[2] or found[4] or "") if found else ("", address)
    return host, segments_of(path.rstrip("/").removesuffix(".git"))


def _places_of(repository: str) -> list[str]:
    """Returns the paths that name a repository. The host is left out, since a forge has several, and mirrors too."""
    host, path = _host_and_path(repository)
    if not (host and path):
        return []
    # Go has a service that serves the repository go-NAME/NAME under its name alone.
    alias = [f"gopkg.in/{path[1]}"] if len(path) == 2 and path[0] == f"go-{path[1]}" else []
    return [re.sub(r"\.v\d+$", "", "/".join([host, *path][-2:])), *alias]
