"""Packing a repository that fetches have left in many files. No object is ever dropped, reachable or not."""

import shutil
from pathlib import Path

from executor.git.command import git, git_bytes
from executor.locks import exclusive
from superagent.work.lease import Lease

MOST_LOOSE_OBJECTS = 1_000
MOST_PACKS = 30
REFLOG_LASTS = "90.days"

# A geometric repack joins the loose objects and the small packs without asking what is reachable. It leaves the large
# packs alone, and those that arrive meanwhile.
REPACK = ("repack", "--quiet", "--geometric=2", "-d", "-n", "--no-write-bitmap-index")
MODEST = {"pack.threads": "1", "pack.windowMemory": "64m", "pack.deltaCacheSize": "32m"}


def pack_if_scattered(repository: Path, lease: Lease, *, keep_free_mb: int) -> None:
    """Fetches wait only for the work on refs, which takes a moment, and not for the packing. Raises GitError."""
    counts = dict(line.split(": ", 1) for line in git(repository, "count-objects", "-v").splitlines())
    is_scattered = int(counts["count"]) >= MOST_LOOSE_OBJECTS or int(counts["packs"]) >= MOST_PACKS
    if not (is_scattered or int(counts["garbage"])):
        return
    with exclusive(repository.with_suffix(".lock"), lease):
        # Every fetch holds this lock, so these files are from one that was killed, or from a killed repack.
        for leftover in [*repository.glob("objects/*/tmp_*"), *repository.glob("objects/pack/.tmp-*")]:
            leftover.unlink()
        if is_scattered:
            git(repository, "pack-refs", "--all")
            expiry = (f"--expire={REFLOG_LASTS}", f"--expire-unreachable={REFLOG_LASTS}")
            git(repository, "reflog", "expire", "--all", *expiry)
    needed_kb = int(counts["size"]) + int(counts["size-pack"])
    if is_scattered and shutil.disk_usage(repository).free >> 10 > needed_kb + (keep_free_mb << 10):
        git_bytes(repository, *REPACK, config=MODEST)
