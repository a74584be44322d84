"""Making a worker's new commits the agent's: the same trees, messages and dates, under its name and signature.

Without a key, a commit that had the right name keeps its SHA. Which commit became which is kept in refs, so that none
is made twice.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from executor.git.bundle import ReceivedCommits
from executor.git.command import git, git_bytes, is_ancestor
from superagent.core.ports.forge import Committer

MADE = "refs/made"  # /ORIGINAL/STAMP, where the stamp stands for the identity and the key


def reauthor(received: ReceivedCommits, committer: Committer, *, foreign: tuple[str, ...] = ()) -> str:
    """Remake the new commits as the agent's, and return the head. Upstream's history and the `foreign` one stay."""
    repository = received.repository
    stamp = hashlib.sha256(f"{committer.name}\0{committer.email}\0{committer.signing_key}".encode()).hexdigest()[:16]
    ours = ReceivedCommits(repository, received.sha, (*received.upstream, *foreign))
    with ours.listing("rev-list", "--reverse", "--topo-order") as commits:
        originals = commits.read().decode().split()
    earlier = _earlier(repository)
    made: dict[str, str] = {}
    with _signing(committer.signing_key) as signing:
        for sha in originals:
            versions = earlier.get(sha, {})
            # A version that is pushed already must be built on, even if it was made with another key or none.
            out = next((each for each in versions.values() if received.is_upstream(each)), None)
            made[sha] = out or _recreate(repository, sha, made, committer, signing, versions.get(stamp))
    updates = "".join(f"update {MADE}/{sha}/{stamp} {new}\n" for sha, new in made.items())
    git_bytes(repository, "update-ref", "--stdin", stdin=updates.encode())
    return made.get(received.sha, received.sha)


def published_as(kept: Path, sha: str, *, tip: str) -> str | None:
    """Returns the other commit that `sha` was remade as, if that commit is in the history of `tip`."""
    versions = _earlier(kept).get(sha, {}).values()
    return next((each for each in versions if each != sha and is_ancestor(kept, each, tip)), None)


def _earlier(repository: Path) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for line in git(repository, "for-each-ref", "--format=%(refname:lstrip=2)/%(objectname)", MADE).split():
        original, stamp, new = line.split("/")
        found.setdefault(original, {})[stamp] = new
    return found


def _recreate(
    repository: Path, sha: str, made: dict[str, str], committer: Committer, signing: dict[str, str], earlier: str | None
) -> str:
    head, _, message = git_bytes(repository, "cat-file", "commit", sha).partition(b"\n\n")
    headers = head.decode("ascii", errors="replace")
    parents = [made.get(parent, parent) for parent in re.findall(r"^parent (\w+)$", headers, re.MULTILINE)]
    parents = list(dict.fromkeys(parents))
    # Not every kind of signature comes out the same twice.
    if earlier and git(repository, "rev-parse", f"{earlier}^@").split() == parents:
        return earlier
    variables: dict[str, str] = {}
    for role in ("author", "committer"):
        prefix = f"GIT_{role.upper()}"
        variables |= {f"{prefix}_NAME": committer.name, f"{prefix}_EMAIL": committer.email}
        if date := re.search(rf"^{role} .*> (\d+ [+-]\d{{4}})$", headers, re.MULTILINE):
            variables[f"{prefix}_DATE"] = f"@{date[1]}"
    config = dict(signing)
    if encoding := re.search(r"^encoding ([\w-]+)$", headers, re.MULTILINE):
        config["i18n.commitEncoding"] = encoding[1]
    options = [*(["--gpg-sign"] if signing else []), *(word for parent in parents for word in ("-p", parent))]
    arguments = ("commit-tree", *options, f"{sha}^{{tree}}")
    return git_bytes(repository, *arguments, stdin=message, config=config, variables=variables).decode().strip()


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
