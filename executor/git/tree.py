"""Reading one commit's files from a repository of the host's."""

from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from executor.git.command import git_bytes

LARGEST_FILE = 32 * 1024 * 1024
SUBMODULE_MODE, LINK_MODE = "160000", "120000"
LONGEST_LINK = 4096
MOST_LINKS_IN_A_PATH = 40


class Tree:
    """One commit's files. Paths are relative to the repository's root, with `/` between their parts."""

    def __init__(self, repository: Path, commit: str) -> None:
        self._repository, self.commit = repository, commit

    @cached_property
    def files(self) -> frozenset[str]:
        """The paths of all files and links."""
        return frozenset(self._blobs)

    @cached_property
    def submodules(self) -> dict[str, str]:
        """The commit that each submodule's path is pinned to."""
        return {path: sha for mode, sha, path in self._entries if mode == SUBMODULE_MODE}

    def read(self, path: str) -> str | None:
        """Returns the file's text, through links that stay in the tree. None if the file is missing or too large."""
        if "\n" in path or "\0" in path:
            return None
        name = f"{self.commit}:{path}\n".encode()
        found = git_bytes(self._repository, "cat-file", "--batch-check", "--follow-symlinks", stdin=name)
        match found.decode(errors="replace").split():
            case [sha, "blob", size] if size.isdecimal() and int(size) <= LARGEST_FILE:
                return git_bytes(self._repository, "cat-file", "blob", sha).decode("utf-8-sig", errors="replace")
        return None

    def read_all(self, paths: Iterable[str], largest: int = LARGEST_FILE) -> dict[str, str]:
        """Returns the text of each file of at most `largest` bytes, in two calls of git. No link is followed."""
        wanted = {path: self._blobs[path] for path in paths if path in self._blobs}
        rows = [row.split() for row in self._batch("--batch-check", set(wanted.values())).decode().splitlines()]
        sizes = {row[0]: int(row[2]) for row in rows if row[1] == "blob" and int(row[2]) <= largest}
        output, texts, end = self._batch("--batch", sizes), {}, -1
        for sha, size in sizes.items():  # each blob comes as a line of facts, its bytes, and a line end
            start = output.index(b"\n", end + 1) + 1
            end = start + size
            texts[sha] = output[start:end].decode("utf-8-sig", errors="replace")
        return {path: texts[sha] for path, sha in wanted.items() if sha in texts}

    def real_path(self, path: str) -> str | None:
        """Returns where a path leads, whether or not anything is there: "" for the root, None outside the tree."""
        behind: list[str] = []
        ahead, links = path.split("/")[::-1], 0
        while ahead:
            if (part := ahead.pop()) == "..":
                if not behind:
                    return None
                behind.pop()
            elif part and part != ".":
                if (here := "/".join([*behind, part])) not in self._links:
                    behind.append(part)
                    continue
                target, links = self._targets.get(here, "/"), links + 1
                if target.startswith("/") or links > MOST_LINKS_IN_A_PATH:
                    return None
                ahead += target.split("/")[::-1]
        return "/".join(behind)

    def names_in(self, directory: str) -> list[str]:
        """Returns the sorted names of the files, links and directories directly in a directory. The root is ""."""
        prefix = f"{directory}/" if directory else ""
        return sorted({path[len(prefix) :].partition("/")[0] for path in self.files if path.startswith(prefix)})

    @cached_property
    def _blobs(self) -> dict[str, str]:
        return {path: sha for mode, sha, path in self._entries if mode != SUBMODULE_MODE}

    @cached_property
    def _links(self) -> frozenset[str]:
        return frozenset(path for mode, _, path in self._entries if mode == LINK_MODE)

    @cached_property
    def _targets(self) -> dict[str, str]:
        return self.read_all(self._links, LONGEST_LINK)

    def _batch(self, option: str, blobs: Collection[str]) -> bytes:
        return git_bytes(self._repository, "cat-file", option, stdin="\n".join(blobs).encode()) if blobs else b""

    @cached_property
    def _entries(self) -> list[tuple[str, str, str]]:
        listing = git_bytes(self._repository, "ls-tree", "-r", "-z", self.commit).decode(errors="replace")
        rows = (entry.partition("\t") for entry in listing.split("\0") if entry)
        return [(facts.split()[0], facts.split()[2], path) for facts, _, path in rows]
