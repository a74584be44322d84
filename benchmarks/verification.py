"""What a publish costs beyond its verification's own commands, on a project with large dependencies."""

import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

from benchmarks import environment
from benchmarks.figure import Figure
from benchmarks.team import MOST_SECONDS, Team, serving
from benchmarks.testbed import Testbed
from superagent.demo.standins.model import Call, Reply, tool
from tests.support import typo_repository
from tests.support.environment.registry_servers import Authority, RegistryServer

SUITE_SECONDS = (1, 10)


class Stopwatch:
    """A model that commits a change of its own, publishes it, and notes how long that call took."""

    def __init__(self) -> None:
        self.asked_at = self.seconds = 0.0
        self.result = ""

    def __call__(self, call: Call) -> Reply:
        if "route" in call.tools:
            return typo_repository.script(call)
        if not call.results:
            return tool("shell", command="date +%N > NOTES && git add NOTES && git commit -qm Notes")
        if len(call.results) == 1:
            self.asked_at = time.monotonic()
            return tool("publish", title="Add notes", body="They help.")
        self.seconds, self.result = time.monotonic() - self.asked_at, call.results[-1]
        return tool("report", status="ready", summary="The notes are added.")


def measure(testbed: Testbed) -> Iterator[Figure]:
    packages, rounds = (5, 1) if testbed.quick else (environment.PACKAGES, 5)
    with tempfile.TemporaryDirectory() as scratch, RegistryServer(authority=Authority(Path(scratch))) as registry:
        variables = {"npm_config_registry": f"{registry.url}/", "npm_config_cafile": str(registry.authority.file)}
        files, watch = environment.project(registry, packages, variables), Stopwatch()
        with serving(testbed, watch, **variables) as plain:
            plain.stack.configure(environment.SOURCE)
            shop = replace(plain, repository=plain.github.create_repository("acme/shop", files))
            _publish(shop, watch, "")
            for seconds in SUITE_SECONDS:
                pairs = [(_publish(shop, watch, ""), _publish(shop, watch, f"sleep {seconds}")) for _ in range(rounds)]
                without, verified = map(median, zip(*pairs, strict=True))
                name, baseline = f"Publish with {seconds} s of tests, against those and one without", seconds + without
                yield Figure(name, f"{verified:.2f} s", f"{baseline:.2f} s", verified / baseline, at_most=1.2)


def _publish(team: Team, watch: Stopwatch, command: str) -> float:
    team.stack.configure(f"sources.shop.verify = {[command] if command else []}")
    issue = team.ask()
    team.stack.until("the result", lambda: issue.comments, MOST_SECONDS)
    if command and " passed on " not in watch.result:
        raise RuntimeError(f"The commit was not verified: {watch.result}")
    time.sleep(1)  # for what follows the result
    return watch.seconds
