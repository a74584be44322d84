"""Hides from git what set-up left in a clone. It is run as a script in the sandbox, in the root of the clone.

Files are named one by one, so that a worker's new file beside them still joins its commit. Only a directory that
holds an installation, or very many files, is hidden whole.
"""

import os
import re
import subprocess
from pathlib import Path

EXCLUDE = Path(".git/info/exclude")
BEGIN, END = b"# What set-up left\n", b"# The end of what set-up left\n"
INSTALLATIONS = ("node_modules", "__pycache__", ".egg-info")  # how the name of an installation's directory ends
MARKS = ("pyvenv.cfg", "CACHEDIR.TAG", ".git")  # what an installation's directory holds
MOST_FILES = 200
DEEPEST = 30


def to_hide(path: Path) -> list[Path]:
    if path.is_symlink() or not path.is_dir() or path.name.endswith(INSTALLATIONS) or len(path.parts) > DEEPEST:
        return [path]
    if not os.access(path, os.R_OK | os.X_OK) or any(os.path.lexists(path / mark) for mark in MARKS):
        return [path]
    below = [each for child in sorted(path.iterdir()) for each in to_hide(child)]
    return below if len(below) <= MOST_FILES else [path]


def pattern(path: Path) -> bytes:
    return b"/%b\n" % re.sub(rb"[][*?\\ ]", rb"\\\g<0>", os.fsencode(path)).replace(b"\n", b"?")


def main() -> None:
    before, _, rest = (EXCLUDE.read_bytes() if EXCLUDE.exists() else b"").partition(BEGIN)
    others = before + rest.partition(END)[2]  # an earlier commit's list is dropped
    EXCLUDE.parent.mkdir(exist_ok=True)
    EXCLUDE.write_bytes(others)
    listing = ["git", "ls-files", "-z", "--others", "--directory", "--no-empty-directory", "--exclude-standard"]
    left = os.fsdecode(subprocess.run(listing, capture_output=True).stdout).split("\0")[:-1]
    patterns = [pattern(each) for name in left for each in to_hide(Path(name))]
    EXCLUDE.write_bytes(b"".join([BEGIN, *patterns, END, others]))


if __name__ == "__main__":
    main()
