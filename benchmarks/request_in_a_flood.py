"""From a request to its pull request while refused mentions pour in, against the same on a quiet system."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from benchmarks.figure import Figure
from benchmarks.flood import flood
from benchmarks.team import Team, fixing, serving
from benchmarks.testbed import Testbed

WARM_UP = 3
HEAD_START_SECONDS = 0.5


def measure(testbed: Testbed) -> Iterator[Figure]:
    rounds, size = (1, 100) if testbed.quick else (5, 2000)
    with serving(testbed, fixing()) as team:
        for _ in range(WARM_UP):
            team.seconds_to_pull_request()
        times = [(team.seconds_to_pull_request(), *_in_a_flood(team, size)) for _ in range(rounds)]
    quiet, flooded, lasted = map(median, zip(*times, strict=True))
    measured = f"{flooded:.2f} s, in a flood of {lasted:.1f} s"
    yield Figure("Request to pull request in a flood", measured, f"{quiet:.2f} s", flooded / quiet, at_most=3)


def _in_a_flood(team: Team, size: int) -> tuple[float, float]:
    """Returns the seconds that the request took, and those that the flood lasted."""
    mentions = team.comments("mallory", f"@{team.github.agent.login} please fix this", size, issues=size)
    with ThreadPoolExecutor(1) as sender:
        rate = sender.submit(flood, team.address, mentions, b'"stored"')
        time.sleep(HEAD_START_SECONDS)
        return team.seconds_to_pull_request(), size / rate.result()
