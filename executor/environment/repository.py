"""A Source's repository as set-up sees it: its settings, and its default branch in a fresh mirror."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol, Self

from executor.directories import layers_directory, mirror_directory, results_directory
from executor.git import mirror
from executor.git.command import resolve
from executor.git.tree import Tree
from superagent.config.schema import RepositorySettings
from superagent.core.ports.failures import Refused
from superagent.core.ports.forge import Committer, Forge, Remote, Workplace
from superagent.core.tickets.speech import wording
from superagent.work.lease import Lease


class Hosting(Protocol):
    """The part of a Forge that set-up and the sandboxes ask."""

    @property
    def settings(self) -> RepositorySettings: ...

    def committer(self) -> Committer: ...

    def is_private(self) -> bool: ...

    def source_at(self, site: str, repository: str) -> tuple[Workplace, Forge] | None: ...


@dataclass(frozen=True)
class Repository:
    workplace: Workplace
    forge: Hosting
    remote: Remote
    mirror: Path

    @classmethod
    def fetch(cls, workplace: Workplace, forge: Forge, lease: Lease) -> Self:
        """Refreshes the mirror and returns the repository. Raises the Forge's errors."""
        repository = cls(workplace, forge, forge.remote(), mirror_directory(workplace))
        mirror.refresh(repository.mirror, repository.remote, lease)
        return repository

    @property
    def settings(self) -> RepositorySettings:
        return self.forge.settings

    @property
    def layers(self) -> Path:
        return layers_directory(self.workplace)

    @property
    def results(self) -> Path:
        return results_directory(self.workplace)

    @property
    def set_up_for(self) -> str:
        """The Source on whose page this repository's set-up is shown, or nothing if it is shown nowhere."""
        return self.workplace.source

    @cached_property
    def tree(self) -> Tree:
        """The default branch, which neither a worker nor a pull request's author can change."""
        branch = self.remote.default_branch
        if not (commit := resolve(self.mirror, f"refs/heads/{branch}")):
            raise Refused(wording.NO_BASE_COMMIT.format(branch=branch))
        return Tree(self.mirror, commit)
