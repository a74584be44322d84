"""These functions find and measure the processes that a test caused."""

import re
from contextlib import suppress
from pathlib import Path


def _words(pid, file):
    with suppress(OSError):
        return Path(f"/proc/{pid}/{file}").read_bytes().decode(errors="replace").split("\0")
    return [""]


def _all():
    return [int(each.name) for each in Path("/proc").glob("[0-9]*")]


def arguments(pid):
    return _words(pid, "cmdline")


def with_argument(word):
    return [pid for pid in _all() if word in arguments(pid)]


def mentioning(text):
    """In an argument or in a variable."""
    return [pid for pid in _all() if any(text in word for word in (*arguments(pid), *_words(pid, "environ")))]


def children(pid):
    found = []
    with suppress(OSError):
        for listing in Path(f"/proc/{pid}").glob("task/*/children"):
            with suppress(OSError):
                found += map(int, listing.read_text().split())
    return found


def descendants(pid):
    return [each for child in children(pid) for each in (child, *descendants(child))]


def is_running(pid):
    """A process that has ended but was not yet collected has no command line."""
    return any(arguments(pid))


def megabytes(pid):
    """The proportional set size of the process and all its descendants."""
    summaries = [_words(each, "smaps_rollup")[0] for each in (pid, *descendants(pid))]
    return sum(map(int, re.findall(r"^Pss: +(\d+) kB", "\n".join(summaries), re.MULTILINE))) * 1024 / 1e6
