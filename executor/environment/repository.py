"""A Source's repository as set-up sees it: its settings, and its default branch in a fresh mirror."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from executor.directories import mirror_directory
from executor.git import mirror
from executor.git.command import resolve
from executor.git.tree import Tree
from superagent.config.schema import RepositorySettings
from superagent.core.ports.failures import Refused
from superagent.core.ports.forge import Forge, Remote, Workplace
from superagent.core.tickets.speech import wording
from superagent.work.lease import Lease


@dataclass(frozen=True)
class Repository:
    workplace: Workplace
    forge: Forge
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

    @cached_property
    def tree(self) -> Tree:
        """The default branch, which neither a worker nor a pull request's author can change."""
        branch = self.remote.default_branch
        if not (commit := resolve(self.mirror, f"refs/heads/{branch}")):
            raise Refused(wording.NO_BASE_COMMIT.format(branch=branch))
        return Tree(self.mirror, commit)
