"""The user's own repository. It gains objects and one new branch; its files, index and HEAD are never written."""

import os
import re
import subprocess
from itertools import count
from pathlib import Path

BASE = "main"  # the copy's one branch, whatever the user's is called

# Git sets these variables inside a hook or an alias, where they would point it at another repository.
_NOT_INHERITED = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=")  # `git status` runs an fsmonitor
_OPTIONS = ("--no-optional-locks", *_NO_HOOKS, "-c", "protocol.file.allow=always")
_FETCH = ("fetch", "--quiet", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules")
_SOMEONE = ("-c", "user.name=Superagent", "-c", "user.email=superagent@localhost")


class RepositoryError(Exception):
    pass


class LocalRepository:
    def __init__(self, path: Path) -> None:
        try:
            self._is_bare = _git(path, "rev-parse", "--is-bare-repository") == "true"
            self.root = Path(_git(path, "rev-parse", "--absolute-git-dir" if self._is_bare else "--show-toplevel"))
        except RepositoryError as error:
            raise RepositoryError(f"{path} is not a git repository that can be used here. {error}") from error
        try:
            self.head = self.git("rev-parse", "--quiet", "--verify", "HEAD^{commit}")
        except RepositoryError:
            raise RepositoryError(f"{self.root} has no commit yet, and the work starts from HEAD. Make one.") from None
        self._base = self.head  # the commit that stands for HEAD in the copy

    def git(self, *arguments: str, stdin: str = "") -> str:
        return _git(self.root, *arguments, stdin=stdin)

    @property
    def has_uncommitted_changes(self) -> bool:
        return not self._is_bare and bool(self.git("status", "--porcelain", "--ignore-submodules=dirty"))

    def copy_to(self, bare: Path) -> None:
        """Copy HEAD and its history. A shallow or partial clone lacks the history, so its files become one commit."""
        copy = (f"--git-dir={bare}",)
        if self._has_whole_history():
            _git(bare, *copy, *_FETCH, str(self.root), f"{self.head}:refs/heads/{BASE}")
            return
        _git(bare, *copy, *_FETCH, "--depth=1", str(self.root), self.head)
        message = f"The files of {self.head}, without their history"
        self._base = _git(bare, *copy, *_SOMEONE, "commit-tree", "-m", message, f"{self.head}^{{tree}}")
        _git(bare, *copy, "update-ref", f"refs/heads/{BASE}", self._base)
        (bare / "shallow").unlink(missing_ok=True)

    def take_branch(self, bare: Path, name: str, tip: str) -> str:
        """Fetch a branch from the copy, and return the name that it gets here. No existing branch is moved."""
        self.git(*_FETCH, "--no-tags", str(bare), f"refs/heads/{name}")
        free = self._free_name(name)
        self.git("update-ref", "-m", "superagent try", f"refs/heads/{free}", self._onto_head(tip), "")  # only if new
        return free

    def _has_whole_history(self) -> bool:
        is_partial = re.search(r"^remote\..*\.promisor=true$", self.git("config", "--list"), re.MULTILINE)
        return not is_partial and self.git("rev-parse", "--is-shallow-repository") == "false"

    def _onto_head(self, tip: str) -> str:
        if self._base == self.head:
            return tip
        remade = {self._base: self.head}
        for commit in self.git("rev-list", "--reverse", "--topo-order", f"{self._base}..{tip}").split():
            header, _, message = self.git("cat-file", "commit", commit).partition("\n\n")
            header = re.sub(r"(?m)(?<=^parent )\w+$", lambda parent: remade[parent[0]], header)
            remade[commit] = self.git("hash-object", "-w", "-t", "commit", "--stdin", stdin=f"{header}\n\n{message}\n")
        return remade[tip]

    def _free_name(self, name: str) -> str:
        taken = self.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split("\n")
        if name.partition("/")[0] in taken:  # a branch cannot be a folder of branches too
            name = name.replace("/", "-")
        names = (name + (f"-{number}" if number > 1 else "") for number in count(1))
        return next(each for each in names if not any(f"{other}/".startswith(f"{each}/") for other in taken))


def _git(directory: Path, *arguments: str, stdin: str = "") -> str:
    environment = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    command = ["git", "-C", str(directory), *_OPTIONS, *arguments]
    try:
        done = subprocess.run(command, env=environment, input=os.fsencode(stdin), capture_output=True)
    except FileNotFoundError:
        raise RepositoryError("git is not installed.") from None
    if done.returncode:
        raise RepositoryError(f"git says: {done.stderr.decode(errors='replace').strip()}")
    return os.fsdecode(done.stdout).removesuffix("\n")
