"""Choosing which of a commit's submodules may be shown to a worker, and fetching them onto the work volume."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from executor.environment.repository import Repository
from executor.environment.submodules import addresses, cache
from executor.environment.submodules.addresses import Address, Unavailable
from executor.environment.submodules.checkout import Submodule, Submodules
from executor.git.command import GitError, git
from executor.git.tree import Tree
from superagent.core.ports.failures import OutsideError
from superagent.work.lease import Lease

log = logging.getLogger(__name__)

DEEPEST = 4
MOST_TRIED = 200


def find(repository: Repository, commit: str, lease: Lease, *, copy: Path | None = None) -> Submodules:
    """Returns the commit's submodules that may be shown and can be fetched. Any other is logged, and is no error.

    `copy` is a repository that has the commit and borrows from the mirror.
    """
    trusted = repository.tree.commit
    if not (urls := _declared(repository.mirror, trusted)):
        return Submodules()
    try:
        home = Address.parse(repository.remote.url)
    except Unavailable:
        return Submodules()
    root = _Parent(copy or repository.mirror, home, "", commit, trusted)
    return Submodules(tuple(_Search(repository, home, lease).below(root, urls, depth=1)), are_declared=True)


@dataclass(frozen=True)
class _Parent:
    copy: Path
    address: Address
    prefix: str  # its path in the clone, with a slash at the end unless it is the root
    commit: str
    # The commit that the default branch has here. Only that one is asked for addresses: a pull request's author can
    # pin a submodule to a commit of their own fork, with any `.gitmodules`.
    trusted: str


class _Search:
    def __init__(self, repository: Repository, home: Address, lease: Lease) -> None:
        self._repository, self._home, self._lease = repository, home, lease
        self._tried = 0

    def below(self, parent: _Parent, urls: dict[str, str], depth: int) -> Iterator[Submodule]:
        """Yields the parent's submodules, each before the submodules inside it."""
        pins = Tree(parent.copy, parent.commit).submodules
        trusted = pins if parent.trusted == parent.commit else Tree(parent.copy, parent.trusted).submodules
        for path, commit in pins.items():
            if path not in urls or self._tried >= MOST_TRIED:
                continue
            self._tried += 1
            try:
                address = addresses.resolve(urls[path], parent=parent.address, home=self._home)
                copy = self._copy(address, commit)
                yield Submodule(parent.prefix, path, commit, str(address), copy)
                if depth < DEEPEST and path in trusted and _declared(copy, commit):
                    self._copy(address, trusted[path])
                    inner = _Parent(copy, address, f"{parent.prefix}{path}/", commit, trusted[path])
                    yield from self.below(inner, _declared(copy, trusted[path]), depth + 1)
            except (Unavailable, GitError, OutsideError) as error:
                source = self._repository.workplace.source
                log.warning("The submodule %r of %s is left out: %s", parent.prefix + path, source, error)

    def _copy(self, address: Address, commit: str) -> Path:
        if not (source := self._repository.forge.source_at(address.site, address.repository)):
            return cache.public_copy(address, self._home, commit, self._lease)
        workplace, forge = source
        if not self._is_private_work and not forge.is_public():
            raise Unavailable("It may be private, and this repository may be public.")
        return cache.source_copy(workplace, forge, commit, self._lease)

    @cached_property
    def _is_private_work(self) -> bool:
        try:
            return self._repository.forge.is_private()
        except OutsideError:
            return False


def _declared(copy: Path, commit: str) -> dict[str, str]:
    """Returns the address for each path in the commit's `.gitmodules`, except those that git would not check out."""
    try:
        listing = git(copy, "config", "--no-includes", "--null", "--list", "--blob", f"{commit}:.gitmodules")
    except GitError:  # there is no such file, or it is broken
        return {}
    sections: dict[str, dict[str, str]] = defaultdict(dict)
    for key, _, value in (entry.partition("\n") for entry in listing.split("\0")):
        if key.startswith("submodule."):
            name, _, field = key.rpartition(".")
            sections[name][field] = value
    wanted = [each for each in sections.values() if {"path", "url"} <= each.keys() and each.get("update") != "none"]
    return {each["path"].rstrip("/"): each["url"] for each in wanted}
