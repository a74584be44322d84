"""The faults of load: a flood, and a disk that fills. Each returns when it is over, with what it found wrong."""

import os
import shutil
import time
from contextlib import ExitStack, suppress
from functools import partial
from urllib.parse import urlsplit

from benchmarks.flood import flood, on_the_wire
from tests.support import stalls
from tests.support.waiting import until

STALLED = 40
FULL_SECONDS = 15
TABLE = "|" + "a|" * 256 + "\n|" + "-|" * 256 + "\n" + "a\n" * 256 + "\n"


def _flood(stack, team, count):
    """A stranger sends mentions as fast as they are answered, some of them costly, beside stalled connections."""
    stranger, mention = team.github.user("mallory"), f"Well, @{team.github.agent.login}?\n\n"
    issue, port = team.repository.open_issue(stranger, "Noise"), urlsplit(stack.url).port
    texts = (mention + (TABLE * 40 if number % 100 == 0 else "") for number in range(count))
    comments = [issue.add_comment(stranger, text) for text in texts]
    with ExitStack() as connections:
        for _ in range(STALLED):
            connections.enter_context(stalls.connect(port, stalls.STALLS["in a body"]))
        try:
            flood(("127.0.0.1", port), [on_the_wire(each.delivery) for each in comments], b'"outcome"')
        except (RuntimeError, OSError) as error:
            return f"The flood was not taken: {error}"
    if len(issue.comments) > count or any(each.reactions for each in comments):
        return "The agent answered the flood."
    return None


def _build_fills_the_disk(stack, team, model):
    """A worker's command writes without end. It must be told why it was stopped, and the database must not notice."""
    readiness = []
    with model.filling_the_disk() as told:
        team.ask()
        until(lambda: readiness.append(stack.is_ready()) or told, 180)
    if "Disk limit reached" not in told[0]:
        return f"The worker that filled the disk was told only: {told[0]}"
    return None if readiness[-1] else "/readyz failed when a build filled the disk."


def _something_else_fills_the_disk(stack):
    """Every byte is taken for a while, and whatever is freed is taken too."""
    filler, readiness = stack.home.resolve().parent / "filler", set()
    deadline = time.monotonic() + FULL_SECONDS
    with filler.open("wb", buffering=0) as file:
        while time.monotonic() < deadline:
            with suppress(OSError):  # someone was quicker
                while free := shutil.disk_usage(filler).free:
                    os.posix_fallocate(file.fileno(), filler.stat().st_size, max(free // 2, 4096))
            readiness.add(stack.is_ready())
            time.sleep(0.2)
    filler.unlink()
    until(stack.is_ready, 60)
    return None if stack.postgres or False in readiness else "/readyz said that all was well while the disk was full."


def choose(stack, team, model, *, short):
    """Returns the faults by their names."""
    always = {
        "flood": partial(_flood, stack, team, 200 if short else 1000),
        "a build fills the disk": partial(_build_fills_the_disk, stack, team, model),
    }
    more = {"something else fills the disk": partial(_something_else_fills_the_disk, stack)}
    return always if short else always | more
