"""Webhooks per second with all of `serve` running, against a bare Django view and against `django-github-app`.

All three run on the same server and database, get the same deliveries, and take turns in every round.
"""

import json
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from benchmarks.figure import Figure
from benchmarks.flood import Address, flood
from benchmarks.team import Team, fixing, serving
from benchmarks.testbed import Testbed
from superagent.demo.stack import Stack

# Where scripts/bench installs the package.
PACKAGES = Path(sys.prefix) / "bench"
REMARK = "I see it too, on the `main` branch. It is in the **first** paragraph of the page."

PAUSE = "from superagent.work.pause import pause; pause(by='bench')"
COUNT = """
import json
from django.db import connection
counts = {}
with connection.cursor() as cursor:
    for rows in %r:
        cursor.execute(f"SELECT COUNT(*) FROM {rows}")
        counts[rows] = cursor.fetchone()[0]
print(json.dumps(counts))
"""


@dataclass
class Series:
    """One kind of delivery to one receiver."""

    address: Address
    rounds: list[list[bytes]]
    expected: bytes
    rates: list[float] = field(default_factory=list)

    @property
    def sent(self) -> int:
        return sum(map(len, self.rounds))

    def against(self, baseline: "Series", name: str, at_least: float) -> Figure:
        """The first round only warms up. A ratio within a round is not moved by what slows the machine for a while."""
        ours, theirs = self.rates[1:], baseline.rates[1:]
        ratio = median(one / other for one, other in zip(ours, theirs, strict=True))
        return Figure(name, f"{median(ours):,.0f}/s", f"{median(theirs):,.0f}/s", ratio, at_least=at_least)


def measure(testbed: Testbed) -> Iterator[Figure]:
    rounds, size = (2, 20) if testbed.quick else (8, 250)
    with serving(testbed, fixing()) as team, ExitStack() as running:
        team.finish(1)  # so that every role has loaded what it needs
        team.github.webhook_url = None
        bare, package = (running.enter_context(_baseline(team, name)) for name in ("bare", "github_app"))

        def series(address: Address, expected: bytes, author: str, text: str, *, issues: int = size) -> Series:
            return Series(address, [team.comments(author, text, size, issues=issues) for _ in range(rounds)], expected)

        mention = f"@{team.github.agent.login} please fix this. {REMARK}"
        refused = series(team.address, b'"stored"', "mallory", mention)
        refused_on_one = series(team.address, b'"stored"', "mallory", mention, issues=1)
        filtered = series(team.address, b"does not address the agent", "alice", REMARK)
        stored = series(team.address, b'"stored"', "alice", mention)
        plain, packaged = Series(bare, refused.rounds, b"ok"), Series(package, refused.rounds, b"event_id")
        _take_turns([filtered, plain, refused, packaged, refused_on_one])
        yield refused.against(plain, "Refused comments taken, against a bare view", 0.25)
        yield refused.against(packaged, "Refused comments taken, against django-github-app", 1)
        yield refused_on_one.against(plain, "Refused comments on one issue, against a bare view", 0.25)
        yield refused_on_one.against(packaged, "Refused comments on one issue, against django-github-app", 1)
        yield filtered.against(plain, "Webhooks filtered, against a bare view", 0.75)

        team.stack.run("shell", "--no-imports", "--command", PAUSE)
        plain, packaged = Series(bare, stored.rounds, b"ok"), Series(package, stored.rounds, b"event_id")
        _take_turns([plain, stored, packaged])
        yield stored.against(plain, "Requests stored during a pause, against a bare view", 0.35)
        yield stored.against(packaged, "Requests stored during a pause, against django-github-app", 1)
        _require_rows(team.stack, each=stored.sent)


def _take_turns(order: list[Series]) -> None:
    for number in range(len(order[0].rounds)):
        for series in reversed(order) if number % 2 else order:
            series.rates.append(flood(series.address, series.rounds[number], series.expected))


@contextmanager
def _baseline(team: Team, name: str) -> Iterator[Address]:
    """Run another receiver on the installation's database. Yields its address once it answers."""
    variables = team.stack.environment | {"PYTHONPATH": str(PACKAGES), "WEBHOOK_SECRET": team.github.webhook_secret}
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        address, fd = listener.getsockname(), listener.fileno()
        command = [sys.executable, "-m", "benchmarks.receivers", name, str(fd)]
        server = subprocess.Popen(command, env=variables, pass_fds=[fd], stdout=subprocess.DEVNULL)
    with server:
        try:
            team.stack.http.get(f"http://127.0.0.1:{address[1]}/healthz", timeout=120)
            yield address
        finally:
            server.terminate()


def _require_rows(stack: Stack, *, each: int) -> None:
    expected = {
        "evals_decision WHERE kind = 'ignore'": 2 * each,
        "threads_candidate WHERE state = 'decided' AND admission = 'refused'": 2 * each,
        "threads_candidate WHERE state = 'waiting'": each,
        "work_work WHERE kind = 'eval'": each,
        "threads_delivery WHERE outcome = 'filtered' AND sender = 'alice'": each,
        "bare_received": 2 * each,
        "django_github_app_eventlog": 2 * each,
    }
    found = json.loads(stack.run("shell", "--no-imports", "--command", COUNT % (list(expected),)))
    if found != expected:
        raise RuntimeError(f"Of {each} webhooks in each series, this is left: {found}")
