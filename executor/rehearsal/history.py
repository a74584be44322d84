"""The whole history of a rehearsal's repository. No sandbox sees it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from executor.environment.repository import Repository
from executor.git.command import GitError, create_bare, git
from superagent.config.schema import RepositorySettings
from superagent.core.ports.forge import Committer, Forge, Remote, Workplace
from superagent.core.rehearsals import runs
from superagent.core.rehearsals.models import Rehearsal
from superagent.work.lease import Lease

LOCAL_BRANCH = "main"  # whatever the local HEAD is called, if it has a name at all


@dataclass(frozen=True)
class RehearsalHosting:
    """What a rehearsal's sandboxes get of a Forge, which is nothing that writes. A local repository has none."""

    settings: RepositorySettings
    forge: Forge | None

    @classmethod
    def of(cls, rehearsal: Rehearsal) -> Self:
        return cls(runs.settings_of(rehearsal), runs.forge_of(rehearsal))

    def committer(self) -> Committer:
        return Committer("Superagent", "superagent@localhost")

    def is_private(self) -> bool:
        return bool(self.forge and self.forge.is_private())

    def source_at(self, site: str, repository: str) -> tuple[Workplace, Forge] | None:
        return self.forge.source_at(site, repository) if self.forge else None


def fetch(rehearsal: Rehearsal, hosting: RehearsalHosting, root: Path, lease: Lease) -> Repository:
    """Returns a Source's mirror, or a copy of a local repository. Raises the Forge's errors, and GitError."""
    workplace = Workplace(rehearsal.trial.source_id or "", rehearsal.repository)
    if hosting.forge:
        return replace(Repository.fetch(workplace, hosting.forge, lease), forge=hosting)
    create_bare(copy := root / "history.git")
    refspecs = (f"+HEAD:refs/heads/{LOCAL_BRANCH}", "+refs/tags/*:refs/tags/*")
    git(copy, "fetch", "--quiet", "--update-shallow", "--no-write-fetch-head", "--", rehearsal.path, *refspecs)
    address = next(iter(remotes_of(Path(rehearsal.path))), "")  # from which submodules' addresses may be relative
    return Repository(workplace, hosting, Remote(address, "", "", LOCAL_BRANCH), copy)


def remotes_of(path: Path) -> list[str]:
    """Returns the addresses of a local repository's remotes, `origin` first."""
    with suppress(GitError):  # it has none
        directory = path / ".git" if (path / ".git").exists() else path
        lines = git(directory, "config", "--get-regexp", r"^remote\..*\.url$").splitlines()
        return [each.partition(" ")[2] for each in sorted(lines, key=lambda each: "remote.origin." not in each)]
    return []
