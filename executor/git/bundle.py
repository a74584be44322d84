"""Taking commits from a worker: as a bundle, whose objects are verified before the host keeps them."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from executor.git.command import GitError, create_bare, git, git_stream
from executor.locks import exclusive
from superagent.work.lease import Lease

LARGEST_BUNDLE = 200 * 1024 * 1024


class BadBundle(Exception):
    """The bundle cannot be taken in. The message is worded for the worker."""


@dataclass(frozen=True)
class ReceivedCommits:
    repository: Path
    sha: str
    upstream: tuple[str, ...]

    @contextmanager
    def listing(self, *arguments: str) -> Iterator[IO[bytes]]:
        """Yields the output of `git log` or `rev-list` for the new commits, which are on no branch of upstream's."""
        with tempfile.TemporaryFile() as new:
            new.writelines(f"{line}\n".encode() for line in (self.sha, *(f"^{tip}" for tip in self.upstream)))
            new.seek(0)
            with git_stream(self.repository, *arguments, "--stdin", stdin=new) as output:
                yield output


def receive(bundle: Path, lease: Lease, *, kept: Path, mirror: Path) -> str:
    """Store the bundle's commits in the `kept` repository, where any process finds them, and return its HEAD."""
    with tempfile.TemporaryDirectory(dir=kept.parent) as scratch:
        copy, repository = Path(scratch, "commits.bundle"), Path(scratch, "received.git")
        _copy_untrusted(bundle, copy)
        borrow_from(repository, mirror, lease)
        try:
            # Given a file that says `gitdir: PATH`, fetch would take the commits of that repository of the host's.
            git(repository, "bundle", "verify", "--quiet", str(copy))
            git(repository, "fetch", "--quiet", "--no-tags", "--", str(copy), "HEAD:refs/heads/received")
            # `transfer.fsckObjects` does not look into a bundle, and fsck would go through the whole mirror too.
            for pack in repository.glob("objects/pack/*.pack"):
                git(repository, "index-pack", "--strict", "--verify", str(pack))
        except GitError as error:
            raise BadBundle(f"git refused the commits: {error}") from error
        sha = git(repository, "rev-parse", "refs/heads/received")
        borrow_from(kept, mirror, lease)
        refspec = f"refs/heads/received:refs/kept/{sha}"
        git(kept, "fetch", "--quiet", "--no-tags", "--", str(repository), refspec)
    return sha


def borrow_from(repository: Path, mirror: Path, lease: Lease) -> None:
    """Create a bare repository that reads the mirror's objects as well as its own.

    A turn and the sender of its pushes may both call this at once, so a repository that is complete is left alone.
    """
    objects = repository / "objects"
    alternates, borrowed = objects / "info" / "alternates", os.path.relpath(mirror / "objects", objects) + "\n"
    with exclusive(repository.with_suffix(".lock"), lease):
        if alternates.exists() and alternates.read_text() == borrowed:
            return
        create_bare(repository)
        if (mirror / "shallow").exists():  # or git would look for the parents that the mirror lacks
            shutil.copyfile(mirror / "shallow", repository / "shallow")
        alternates.write_text(borrowed)


def _copy_untrusted(source: Path, target: Path) -> None:
    """Copy a regular file only: the worker could have made it a link to a host file, a pipe, or a file that grows."""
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
