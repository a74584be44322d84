"""Throughput with 16 slots against one, when the model takes a second for each step."""

import time
from collections.abc import Iterator

from benchmarks.figure import Figure
from benchmarks.team import Team, fixing, serving
from benchmarks.testbed import Testbed

STEPS = 20
SLOTS = 16
ROUNDS = 2  # each slot is used this many times


def measure(testbed: Testbed) -> Iterator[Figure]:
    steps, rounds = (3, 1) if testbed.quick else (STEPS, ROUNDS)
    with serving(testbed, fixing()) as team:
        team.finish(1)
        team.model.script = fixing(looks=steps - 3, seconds=1)
        one, many = (_per_minute(team, slots, slots * rounds) for slots in (1, SLOTS))
    name = f"Requests of {steps} steps, {SLOTS} slots against 1"
    yield Figure(name, f"{many:.1f} a minute", f"{one:.1f} a minute", many / one, at_least=10)


def _per_minute(team: Team, slots: int, requests: int) -> float:
    team.stack.configure(f"execution.max_workers = {slots}")
    started = time.monotonic()
    team.finish(requests)
    return requests * 60 / (time.monotonic() - started)
