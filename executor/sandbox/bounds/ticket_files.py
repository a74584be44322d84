"""Measuring and emptying a sandbox's files from outside it.

The programs run in a sandbox of their own. There no link leads to a file of the host's, and no mode hides a file.
"""

import heapq
import os
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple

from executor.sandbox import bubblewrap
from executor.sandbox.layout import Layout
from superagent.config.schema import Execution

LARGE_BYTES = 1 << 20
MOST_LARGE_FILES = 10_000
INSIDE = "/files"


class LargeFile(NamedTuple):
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
    large: list[LargeFile] = field(default_factory=list)  # changed ones that may be emptied, the latest first


def measure(host: Layout, *, since: float) -> Usage:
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
            if float(changed_at) >= since:
                usage.new_bytes += size * part
                usage.new_files += part
                if kind == b"f" and size >= LARGE_BYTES:
                    path = os.fsdecode(name)
                    if path.startswith(writable) and "/.git/objects/" not in path:
                        keep = heapq.heappush if len(usage.large) < MOST_LARGE_FILES else heapq.heappushpop
                        keep(usage.large, LargeFile(float(changed_at), int(size * part), path))
    usage.large.sort(reverse=True)
    return usage


def empty(host: Layout, files: Sequence[LargeFile]) -> None:
    """Cut the files to nothing. Deleting one would free no space while a process or an overlay still refers to it."""
    mounts = [word for each in (host.home, host.exchange) for word in ("--bind", str(each), f"{INSIDE}/{each.name}")]
    paths = b"\0".join(os.fsencode(Path(INSIDE, each.path)) for each in files)
    command = _privileged(mounts, ["xargs", "-0r", "truncate", "--no-create", "--size=0"])
    subprocess.run(command, env={}, input=paths, capture_output=True, check=False)


def _privileged(mounts: list[str], command: list[str]) -> list[str]:
    return [*bubblewrap.isolation(Execution()), "--cap-add", "CAP_DAC_OVERRIDE", *mounts, *command]


def _records(stream: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while chunk := stream.read(1 << 16):
        *records, rest = (rest + chunk).split(b"\0")
        yield from records
