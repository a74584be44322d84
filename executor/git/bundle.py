"""Taking commits from a worker: as a bundle, into a repository of the host's, checked before anything is pushed."""

import os
import stat
from dataclasses import dataclass
from pathlib import Path

from executor.git.command import GitError, create_bare, git

LARGEST_BUNDLE = 200 * 1024 * 1024


class BadBundle(Exception):
    """Worded for the worker."""


@dataclass(frozen=True)
class Received:
    repository: Path
    sha: str
    upstream: tuple[str, ...]

    @property
    def new(self) -> str:
        """For git's `--stdin`: the commits that upstream has on none of its branches."""
        return "".join(f"{line}\n" for line in (self.sha, *(f"^{tip}" for tip in self.upstream)))


def receive(bundle: Path, *, scratch: Path, mirror: Path) -> Received:
    """Import the bundle's HEAD into a new repository under `scratch`."""
    copy, repository = scratch / "commits.bundle", scratch / "received.git"
    _copy_untrusted(bundle, copy)
    _borrow_from(repository, mirror)
    try:
        git(repository, "fetch", "--quiet", "--no-tags", "--", str(copy), "HEAD:refs/heads/received")
        # `transfer.fsckObjects` does not look into a bundle, and fsck would go through the whole mirror too.
        for pack in repository.glob("objects/pack/*.pack"):
            git(repository, "index-pack", "--strict", "--verify", str(pack))
    except GitError as error:
        raise BadBundle(f"git refused the commits: {error}") from error
    upstream = git(mirror, "for-each-ref", "--format=%(objectname)", "refs/heads").split()
    return Received(repository, git(repository, "rev-parse", "refs/heads/received"), tuple(set(upstream)))


def keep(received: Received, *, kept: Path, mirror: Path) -> None:
    """Store the commits where the push, which may come later and from another process, will find them."""
    _borrow_from(kept, mirror)
    refspec = f"refs/heads/received:refs/kept/{received.sha}"
    git(kept, "fetch", "--quiet", "--no-tags", "--no-auto-gc", "--", str(received.repository), refspec)


def _borrow_from(repository: Path, mirror: Path) -> None:
    create_bare(repository)
    objects = repository / "objects"
    (objects / "info" / "alternates").write_text(os.path.relpath(mirror / "objects", objects) + "\n")


def _copy_untrusted(source: Path, target: Path) -> None:
    """The worker made this name, and could have made it a link to a host file, a pipe, or a file that keeps growing."""
    try:
        descriptor = os.open(source, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError as error:
        raise BadBundle(f"the bundle could not be opened: {error.strerror}") from error
    try:
        facts = os.fstat(descriptor)
        if not stat.S_ISREG(facts.st_mode):
            raise BadBundle("the bundle is not a regular file")
        if facts.st_size > LARGEST_BUNDLE:
            raise BadBundle(f"the new commits take more than {LARGEST_BUNDLE >> 20} MB")
        with target.open("wb") as copy:
            while chunk := os.read(descriptor, min(1 << 20, facts.st_size - copy.tell())):
                copy.write(chunk)
    finally:
        os.close(descriptor)
