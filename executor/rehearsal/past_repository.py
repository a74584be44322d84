"""The repository as it stood at one commit, in a mirror that holds no later object."""

from dataclasses import dataclass
from pathlib import Path

from executor.directories import SandboxDirectory, discard
from executor.environment.repository import Repository
from executor.git.command import create_bare, git, is_ancestor, resolve

AT = "commit"  # the file that names the latest commit of which the directory may hold anything


@dataclass(frozen=True)
class PastRepository(Repository):
    """Its layers and results lie beside its mirror. The Source's own hold the code of today."""

    @property
    def layers(self) -> Path:
        return self.mirror.with_name("layers")

    @property
    def results(self) -> Path:
        return self.mirror.with_name("results")

    @property
    def set_up_for(self) -> str:
        return ""


def at(commit: str, whole: Repository, directory: Path) -> PastRepository:
    """Returns the repository with its default branch at this commit, and the tags that lead into that history.

    The directory only ever moves forward, so that set-up can run on top of an earlier layer. For any other commit,
    the mirror and the layers go together.
    """
    record = directory / AT
    if record.exists() and not is_ancestor(whole.mirror, record.read_text(), commit):
        discard(directory)
    directory.mkdir(exist_ok=True)
    SandboxDirectory(directory).write(AT, commit)
    mirror, branch = directory / "origin.git", f"refs/heads/{whole.remote.default_branch}"
    create_bare(mirror)
    if resolve(mirror, branch) != commit:
        fetching = ("fetch", "--quiet", "--update-shallow", "--no-write-fetch-head")
        git(mirror, "symbolic-ref", "HEAD", branch)
        git(mirror, *fetching, "--", str(whole.mirror), f"+{commit}:{branch}")
    return PastRepository(whole.workplace, whole.forge, whole.remote, mirror)
