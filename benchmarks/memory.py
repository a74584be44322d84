"""The memory of all of `serve` while it is idle: fresh, and after much work with no restart."""

import time
from collections.abc import Iterator

from benchmarks.figure import Figure
from benchmarks.team import Team, fixing, serving
from benchmarks.testbed import Testbed
from tests.support.processes import megabytes

BATCH = 10


def measure(testbed: Testbed) -> Iterator[Figure]:
    few, many = (BATCH, 2 * BATCH) if testbed.quick else (100, 1000)
    with serving(testbed, fixing()) as team:
        fresh, early, late = (_idle_after(team, requests) for requests in (0, few, many - few))
    yield Figure("Idle memory, fresh", f"{fresh:.0f} MB", "", fresh, at_most=600)
    yield Figure(f"Idle memory after {many:,} requests", f"{late:.0f} MB", "", late, at_most=600)
    yield Figure(f"The same, against after {few}", f"{late:.0f} MB", f"{early:.0f} MB", late / early, at_most=1.05)


def _idle_after(team: Team, requests: int) -> float:
    for _ in range(requests // BATCH):
        team.finish(BATCH)
    team.stack.list("tickets")
    time.sleep(5)
    assert team.stack.process
    return float(megabytes(team.stack.process.pid))
