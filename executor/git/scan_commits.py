"""Searching new commits for secrets, in files, their names and commit messages, and for masks in a secret's place."""

import re
import tempfile
from collections.abc import Collection, Generator, Iterator, Mapping
from contextlib import closing
from typing import IO

from executor.git.bundle import ReceivedCommits
from executor.git.command import GitError, git_bytes, git_stream
from superagent.config import secret_patterns
from superagent.config.secret_patterns import Credential
from superagent.config.text import MASK, masked_pieces, without

CHUNK = 1 << 20
MOST_BYTES = 1 << 30  # a small bundle can unpack to any size
MOST_SECRETS = 10_000
MOST_PATTERNS = 20
PLACES = {b"commit": "A commit's message", b"tree": "A file's name"}


class TooLargeToScan(Exception):
    """The new commits hold too much to be searched."""


def first_leak(received: ReceivedCommits, secrets: Mapping[str, str]) -> str | None:
    """Returns a secret's place and kind, in words that do not repeat it. A secret that upstream has is no leak."""
    configured = {secret.encode(errors="surrogateescape"): name for secret, name in secrets.items()}
    overlap = max([secret_patterns.LONGEST, *map(len, configured)])
    places: dict[Credential, str] = {}
    with closing(_contents(received, overlap=overlap)) as contents:
        for place, data in contents:
            for found in _secrets_in(data, configured):
                places.setdefault(found, place)
            if len(places) > MOST_SECRETS:
                raise TooLargeToScan(f"The new commits hold what looks like more than {MOST_SECRETS:,} secrets")
    leaks = _not_upstream(received, places, overlap=overlap)
    return next((f"{place} holds {found.kind}" for found, place in places.items() if found in leaks), None)


def first_pasted_mask(received: ReceivedCommits, secrets: Mapping[str, str]) -> tuple[str, str] | None:
    """Returns a file that was written from a redacted text, and the name of the secret that its mask stood for.

    Such a file gains a mask, and either loses a secret or gains a line that upstream has with a secret in that place.
    """
    names = {piece: name for secret, name in secrets.items() for piece in masked_pieces([secret]) if "\n" not in piece}
    upstream: list[str] | None = None
    for path, removed, added in _changes_to_masks(received):
        before, after = "".join(removed), "".join(added)
        if not names or after.count(MASK) <= before.count(MASK):
            continue
        if upstream is None:
            pieces = [each.encode(errors="surrogateescape") for each in names]
            upstream = _search_upstream(received, pieces, "-hI").decode(errors="replace").split("\n")
        written = {line.strip() for line in added}
        copied = "\n".join(line for line in upstream if without(secrets, line).strip() in written)
        for piece, name in names.items():
            if before.count(piece) > after.count(piece) or piece in copied:
                return path, name
    return None


def _changes_to_masks(received: ReceivedCommits) -> Iterator[tuple[str, list[str], list[str]]]:
    """Yields the path, removed lines and added lines of each change to a file in which a line with a mask changes."""
    options = (
        "--format=",
        "--patch",
        "--unified=0",
        "--remerge-diff",
        "--no-renames",
        "--root",
        f"-G{re.escape(MASK)}",
    )
    with received.listing("-c", "core.quotePath=false", "log", *options) as out:
        patches = out.read().decode(errors="replace")
    for patch in re.split(r"(?m)^diff --git ", patches):
        header, _, hunks = patch.partition("\n@@")
        removed, added = (re.findall(rf"(?m)^[{sign}](.*\n)", hunks) for sign in "-+")
        yield header.rpartition("\n+++ ")[2].strip('"\t').removeprefix("b/"), removed, added


def _secrets_in(data: bytes, configured: Mapping[bytes, str]) -> Iterator[Credential]:
    for secret, name in configured.items():
        if secret in data:
            yield Credential(f"one of the configured secrets (`{name}`)", tuple(secret.splitlines()))
    for found in secret_patterns.find(data):
        yield Credential(f"what looks like {found.kind}", found.pieces)


def _not_upstream(received: ReceivedCommits, found: Collection[Credential], *, overlap: int) -> set[Credential]:
    """Returns the secrets that no one file has whole in a commit that the new ones build on, as it has test data.

    The tree is searched once, for a piece of each. Only the files that have one are then read.
    """
    missing, telling = set(found), {max(each.pieces, key=len, default=b"") for each in found} - {b""}
    if len(telling) > MOST_PATTERNS:  # git reads each file once for each pattern, and tokens of a kind begin alike
        telling = {each[:4] for each in telling}
    if not (files := _search_upstream(received, telling, "--files-with-matches", "-z")):
        return missing
    with tempfile.TemporaryFile() as names:
        names.write(files)
        names.seek(0)
        with git_stream(received.repository, "cat-file", "--batch=%(objectsize)", "-z", stdin=names) as out:
            while missing and (size := out.readline()):
                wanted, present = {piece for each in missing for piece in each.pieces}, set[bytes]()
                for data in _pieces(out, int(size), overlap):
                    present |= {piece for piece in wanted if piece in data}
                missing -= {each for each in missing if each.pieces and present.issuperset(each.pieces)}
                out.readline()
    return missing


def _search_upstream(received: ReceivedCommits, texts: Collection[bytes], *options: str) -> bytes:
    """Search the commits that the new ones build on. Returns git's output, which is empty if nothing matches."""
    if not texts:
        return b""
    with received.listing("rev-list", "--boundary") as commits:
        built_on = [line[1:].decode().strip() for line in commits if line.startswith(b"-")]
    searching = ("grep", *options, "--fixed-strings", "-f", "-", *built_on)
    try:
        return git_bytes(received.repository, *searching, stdin=b"\n".join(texts))  # any process can read arguments
    except GitError:
        return b""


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
