"""Measuring and removing a sandbox's files from outside it.

The programs run in a sandbox of their own. There no link leads to a file of the host's, and no mode hides a file.
"""

import heapq
import math
import os
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import IO, NamedTuple

from executor.sandbox import bubblewrap
from executor.sandbox.layout import Layout
from superagent.config.schema import Execution

LARGE_BYTES = 1 << 20
MOST_LISTED = 100_000
INSIDE = "/files"
# An empty repository reads the clone's index, so that none of the clone's settings applies.
TRACKED = 'cd /tmp && git init --quiet && GIT_INDEX_FILE="$0/.git/index" timeout 10 git ls-files -z'


class File(NamedTuple):
    changed_at: float
    size: int
    path: str  # from the directory that holds the home directory


@dataclass
class Usage:
    """What a directory holds, and the part of it that has changed since some time."""

    bytes: float = 0
    files: float = 0
    new_bytes: float = 0
    new_files: float = 0
    listed: list[File] = field(default_factory=list)  # changed ones that have no other name, the latest first
    repositories: set[str] = field(default_factory=set)  # the directories that have a `.git`


def measure(host: Layout, *, since: float, list_until: float = math.inf, list_from_size: int = LARGE_BYTES) -> Usage:
    """Measure the directory around the home directory, which also has the commits that the host keeps for it."""
    usage, writable = Usage(), (f"{host.home.name}/", f"{host.exchange.name}/")
    listing = ["find", INSIDE, "-printf", r"%y %n %b %C@ %P\0"]
    command = _privileged(["--ro-bind", str(host.home.parent), INSIDE], listing)
    with subprocess.Popen(command, env={}, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as find:
        assert find.stdout
        for record in _records(find.stdout):
            kind, links, blocks, changed_at, name = record.split(b" ", 4)
            size, part = int(blocks) * 512, 1 if kind == b"d" else 1 / max(int(links), 1)
            usage.bytes += size * part
            usage.files += part
            if name.endswith(b"/.git"):
                usage.repositories.add(os.fsdecode(name).removesuffix("/.git"))
            if float(changed_at) < since:
                continue
            usage.new_bytes += size * part
            usage.new_files += part
            is_wanted = (kind, links) == (b"f", b"1") and size >= list_from_size and float(changed_at) <= list_until
            if is_wanted and (path := os.fsdecode(name)).startswith(writable):
                keep = heapq.heappush if len(usage.listed) < MOST_LISTED else heapq.heappushpop
                keep(usage.listed, File(float(changed_at), size, path))
    usage.listed.sort(reverse=True)
    return usage


def disposable(host: Layout, usage: Usage) -> list[File]:
    """Returns the listed files that are not git's own, not tracked in the clone, and in no other repository."""
    clone = str(host.clone.relative_to(host.home.parent))
    command = _privileged(["--ro-bind", str(host.home.parent), INSIDE], ["sh", "-c", TRACKED, f"{INSIDE}/{clone}"])
    index = subprocess.run(command, env={}, capture_output=True, check=False)
    tracked = {clone} if index.returncode else {f"{clone}/{os.fsdecode(each)}" for each in index.stdout.split(b"\0")}
    kept = tracked | (usage.repositories - {clone})

    def is_kept(path: str) -> bool:
        while path and path not in kept and not path.endswith(".git"):
            path = path.rpartition("/")[0]
        return bool(path)

    return [each for each in usage.listed if not is_kept(each.path)]


def remove(host: Layout, files: Sequence[File], *, keep_names: bool) -> None:
    """Empty the files first, as deleting one frees no space while a process or an overlay still refers to it."""
    mounts = [word for each in (host.home, host.exchange) for word in ("--bind", str(each), f"{INSIDE}/{each.name}")]
    paths = b"\0".join(os.fsencode(PurePath(INSIDE, each.path)) for each in files)
    script = 'truncate --no-create --size=0 "$@"' + ("" if keep_names else '; rm -f "$@"')
    command = _privileged(mounts, ["xargs", "-0r", "sh", "-c", script, "sh"])
    subprocess.run(command, env={}, input=paths, capture_output=True, check=False)


def _privileged(mounts: list[str], command: list[str]) -> list[str]:
    return [*bubblewrap.isolation(Execution()), "--cap-add", "CAP_DAC_OVERRIDE", *mounts, *command]


def _records(stream: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while chunk := stream.read(1 << 16):
        *records, rest = (rest + chunk).split(b"\0")
        yield from records
