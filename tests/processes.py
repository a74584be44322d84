"""Finding the processes that a test caused."""

from contextlib import suppress
from pathlib import Path


def _words(process, file):
    with suppress(OSError):
        return (process / file).read_bytes().decode(errors="replace").split("\0")
    return []


def with_argument(word):
    return [int(each.name) for each in Path("/proc").glob("[0-9]*") if word in _words(each, "cmdline")]


def descendants(pid):
    found = []
    for listing in Path(f"/proc/{pid}").glob("task/*/children"):
        with suppress(OSError):
            for child in map(int, listing.read_text().split()):
                found += [child, *descendants(child)]
    return found


def is_running(pid):
    """A process that has ended but was not yet collected has no command line."""
    return any(_words(Path(f"/proc/{pid}"), "cmdline"))
