"""Making a worker's commits the agent's: the same messages and dates, under its name, sign-off and signature."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from executor.git.command import git, git_bytes, present_in
from superagent.core.ports.forge import Committer

MADE = "refs/made"  # /ORIGINAL/STAMP, where the stamp stands for the identity, the key and the sign-off
HOSTS_MERGE = "merge"  # the stamp of a commit that no worker wrote


class Versions:
    """Which commit became which, kept in refs so that none is made twice. These are all of a Ticket's own commits."""

    def __init__(self, kept: Path) -> None:
        self._kept = kept
        self._made: dict[str, dict[str, str]] = {}
        for line in git(kept, "for-each-ref", "--format=%(refname:lstrip=2)/%(objectname)", MADE).split():
            original, stamp, new = line.split("/")
            self._made.setdefault(original, {})[stamp] = new

    def of(self, sha: str) -> list[str]:
        """Returns the commit, what it became, and what that became in turn."""
        found = [sha]
        for each in found:
            found += [new for new in dict.fromkeys(self._made.get(each, {}).values()) if new not in found]
        return found

    def own(self, stamp: str = "") -> set[str]:
        """Returns the commits that the host has made, or only those with this stamp."""
        return {new for made in self._made.values() for kind, new in made.items() if stamp in {"", kind}}

    def adopt(self, commits: Iterable[str]) -> None:
        """Record commits as the Ticket's own that were made in a repository that has been lost."""
        for sha in present_in(self._kept, set(commits) - self.own()):
            self.record(sha, "pushed", sha)

    def stamped(self, sha: str, stamp: str) -> str | None:
        return self._made.get(sha, {}).get(stamp)

    def record(self, sha: str, stamp: str, new: str) -> None:
        if (earlier := self.stamped(sha, stamp)) == new:
            return
        if earlier:  # it may be out, so it stays known
            self.record(sha, f"was-{earlier}", earlier)
        git(self._kept, "update-ref", f"{MADE}/{sha}/{stamp}", new)
        self._made.setdefault(sha, {})[stamp] = new


class Author:
    """Makes commits as the agent. Without a key or a sign-off, a commit that had the right name keeps its SHA."""

    def __init__(self, kept: Path, committer: Committer) -> None:
        self._kept, self._committer = kept, committer
        self._trailer = f"Signed-off-by: {committer.name} <{committer.email}>" if committer.signs_off else ""
        manner = f"{committer.name}\0{committer.email}\0{committer.signing_key}{self._trailer}"
        self._stamp = hashlib.sha256(manner.encode()).hexdigest()[:16]
        self.versions = Versions(kept)

    def remake(self, sha: str, *, tree: str, parents: Sequence[str]) -> str:
        """Returns the agent's version of the commit, with this tree and these parents."""
        # Not every kind of signature comes out the same twice.
        itself = sha if sha in self.versions.own(self._stamp) | self.versions.own(HOSTS_MERGE) else None
        for earlier in filter(None, [itself, self.versions.stamped(sha, self._stamp)]):
            is_same = git(self._kept, "rev-parse", f"{earlier}^{{tree}}", f"{earlier}^@").split() == [tree, *parents]
            if is_same and not self.lacks_sign_off(earlier):
                return earlier
        head, _, message = git_bytes(self._kept, "cat-file", "commit", sha).partition(b"\n\n")
        new = self._commit(tree, parents, message, headers=head.decode("ascii", errors="replace"))
        self.versions.record(sha, self._stamp, new)
        return new

    def merge(self, *, tree: str, parents: Sequence[str], message: str) -> str:
        new = self._commit(tree, parents, f"{message}\n".encode())
        self.versions.record(new, HOSTS_MERGE, new)
        return new

    def lacks_sign_off(self, sha: str) -> bool:
        if not self._trailer:
            return False
        return self._trailer not in git(self._kept, "log", "-1", "--format=%(trailers)", sha).split("\n")

    def _commit(self, tree: str, parents: Sequence[str], message: bytes, headers: str = "") -> str:
        """Make a commit. Its dates and its message's encoding are those in `headers`, where it has them."""
        if self._trailer:
            adding = ("interpret-trailers", "--no-divider", "--if-exists=addIfDifferent", "--trailer", self._trailer)
            message = git_bytes(self._kept, *adding, stdin=message.rstrip(b"\n") + b"\n")
        variables: dict[str, str] = {}
        for role in ("author", "committer"):
            prefix = f"GIT_{role.upper()}"
            variables |= {f"{prefix}_NAME": self._committer.name, f"{prefix}_EMAIL": self._committer.email}
            if date := re.search(rf"^{role} .*> (\d+ [+-]\d{{4}})$", headers, re.MULTILINE):
                variables[f"{prefix}_DATE"] = f"@{date[1]}"
        with _signing(self._committer.signing_key) as config:
            options = [*(["--gpg-sign"] if config else []), *(word for parent in parents for word in ("-p", parent))]
            if encoding := re.search(r"^encoding ([\w-]+)$", headers, re.MULTILINE):
                config["i18n.commitEncoding"] = encoding[1]
            arguments = ("commit-tree", *options, tree)
            return git_bytes(self._kept, *arguments, stdin=message, config=config, variables=variables).decode().strip()


@contextmanager
def _signing(key: str) -> Iterator[dict[str, str]]:
    """Yields git's settings for signing. ssh-keygen wants a file, and gets one only in this process's memory."""
    if not key:
        yield {}
        return
    with os.fdopen(os.memfd_create("signing-key"), "w") as file:
        os.fchmod(file.fileno(), 0o600)
        print(*key.splitlines(), sep="\n", file=file, flush=True)
        yield {"gpg.format": "ssh", "user.signingKey": f"/proc/{os.getpid()}/fd/{file.fileno()}"}
