"""Searching the new objects themselves for secrets: files, their names, and commit messages."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from typing import IO

from executor.git.bundle import ReceivedCommits
from executor.git.command import GitError, git, git_stream
from superagent.config import secret_patterns
from superagent.config.secret_patterns import Credential

CHUNK = 1 << 20
MOST_BYTES = 1 << 30  # a small bundle can unpack to any size
PLACES = {b"commit": "A commit's message", b"tree": "A file's name"}


class TooLargeToScan(Exception):
    """The new commits hold too much to be searched."""


def first_leak(received: ReceivedCommits, secrets: Sequence[str]) -> str | None:
    """Returns a secret's place and kind, in words that do not repeat it. A secret that upstream has is no leak."""
    configured = [secret.encode() for secret in secrets]
    harmless: set[Credential] = set()
    with closing(_contents(received, overlap=max([secret_patterns.LONGEST, *map(len, configured)]))) as contents:
        for place, data in contents:
            for found in _secrets_in(data, configured):
                if found not in harmless and not _is_upstream(received, found):
                    return f"{place} holds {found.kind}"
                harmless.add(found)
    return None


def _secrets_in(data: bytes, configured: Sequence[bytes]) -> Iterator[Credential]:
    for secret in configured:
        if secret in data:
            yield Credential("one of the configured secrets", tuple(secret.splitlines()))
    for found in secret_patterns.find(data):
        yield Credential(f"what looks like {found.kind}", found.pieces)


def _is_upstream(received: ReceivedCommits, found: Credential) -> bool:
    """Whether one file has the whole secret in a commit that the new commits build on, as with test data."""
    with received.listing("rev-list", "--boundary") as commits:
        built_on = [line[1:].decode().strip() for line in commits if line.startswith(b"-")]
    patterns = received.repository / "patterns"  # not arguments, which any process can read
    patterns.write_bytes(b"\n".join(found.pieces))
    try:
        git(received.repository, "grep", "--quiet", "--fixed-strings", "--all-match", "-f", str(patterns), *built_on)
    except GitError:
        return False
    return True


def _contents(received: ReceivedCommits, *, overlap: int) -> Generator[tuple[str, bytes], None, None]:
    """Yields each object in overlapping pieces. A tree precedes its files, so a name is searched before it is shown."""
    total = 0
    with (
        received.listing("rev-list", "--objects") as names,
        git_stream(received.repository, "cat-file", "--batch=%(objecttype) %(objectsize) %(rest)", stdin=names) as out,
    ):
        while header := out.readline():
            kind, size, path = header.removesuffix(b"\n").split(b" ", 2)
            if (total := total + int(size)) > MOST_BYTES:
                raise TooLargeToScan(f"The new commits hold more than {MOST_BYTES >> 20:,} MB")
            place = PLACES.get(kind) or f"`{path.decode(errors='replace')}`"
            yield from ((place, piece) for piece in _pieces(out, int(size), overlap))
            out.readline()


def _pieces(stream: IO[bytes], size: int, overlap: int) -> Iterator[bytes]:
    window = b""
    for start in range(0, size, CHUNK):
        window = window[-overlap:] + stream.read(min(CHUNK, size - start))
        yield window
