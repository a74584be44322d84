"""Files that belong in Git LFS, to which the host uploads nothing."""

import tempfile
from pathlib import Path

from executor.git.bundle import ReceivedCommits
from executor.git.command import GitError, git, git_bytes

REGULAR_FILE = "100"  # the start of its mode
EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"  # Git LFS leaves an empty file as it is


def first_new(received: ReceivedCommits) -> str | None:
    """Returns a path that `.gitattributes` sends to Git LFS and that gets new content, raw or as a pointer."""
    repository = received.repository
    try:
        git(repository, "grep", "--quiet", "--fixed-strings", "filter=lfs", received.sha, "--", "*.gitattributes")
    except GitError:
        return None
    with received.listing("rev-list", "--objects", "--no-object-names") as objects:
        new = set(objects.read().decode().split()) - {EMPTY_BLOB}
    options = ("--format=", "--raw", "--no-abbrev", "--no-renames", "--root", "--diff-merges=first-parent", "-z")
    with received.listing("log", *options) as changes:
        fields = changes.read().split(b"\0")
    rows = ((facts.decode().split(), path) for facts, path in zip(fields[::2], fields[1::2], strict=False))
    paths = {path for (_, mode, _, blob, _), path in rows if blob in new and mode.startswith(REGULAR_FILE)}
    with tempfile.TemporaryDirectory() as scratch:
        index = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        git_bytes(repository, "read-tree", received.sha, variables=index)
        asking = ("check-attr", "--cached", "-z", "--stdin", "filter")
        answers = git_bytes(repository, *asking, stdin=b"".join(path + b"\0" for path in paths), variables=index)
    words = answers.decode(errors="replace").split("\0")
    return min((path for path, value in zip(words[::3], words[2::3], strict=False) if value == "lfs"), default=None)
