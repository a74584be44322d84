"""Reading one commit's files from a repository of the host's."""

from functools import cached_property
from pathlib import Path

from executor.git.command import git_bytes

LARGEST_FILE = 32 * 1024 * 1024
SUBMODULE_MODE = "160000"


class Tree:
    """Paths are relative to the repository's root, with `/` between their parts."""

    def __init__(self, repository: Path, commit: str) -> None:
        self._repository, self.commit = repository, commit

    @cached_property
    def files(self) -> frozenset[str]:
        """The paths of all files and links."""
        return frozenset(path for mode, _, path in self._entries if mode != SUBMODULE_MODE)

    @cached_property
    def submodules(self) -> dict[str, str]:
        """The commit that each submodule's path is pinned to."""
        return {path: sha for mode, sha, path in self._entries if mode == SUBMODULE_MODE}

    def read(self, path: str) -> str | None:
        """The file's text, through links that stay in the tree. None if there is no such file, or it is too large."""
        if "\n" in path or "\0" in path:
            return None
        name = f"{self.commit}:{path}\n".encode()
        found = git_bytes(self._repository, "cat-file", "--batch-check", "--follow-symlinks", stdin=name)
        match found.decode(errors="replace").split():
            case [sha, "blob", size] if size.isdecimal() and int(size) <= LARGEST_FILE:
                return git_bytes(self._repository, "cat-file", "blob", sha).decode("utf-8-sig", errors="replace")
        return None

    @cached_property
    def _entries(self) -> list[tuple[str, str, str]]:
        listing = git_bytes(self._repository, "ls-tree", "-r", "-z", self.commit).decode(errors="replace")
        rows = (entry.partition("\t") for entry in listing.split("\0") if entry)
        return [(facts.split()[0], facts.split()[2], path) for facts, _, path in rows]
