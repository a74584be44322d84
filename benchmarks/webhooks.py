"""Webhooks per second through the web role, against a bare Django view and against `django-github-app`.

All three run on the same server and database, get the same deliveries, and take turns in every round. Redis takes
the web role's queue messages, but no worker role runs: this measures intake, not the Evals that follow.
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
from benchmarks.flood import flood, on_the_wire
from benchmarks.testbed import Testbed
from superagent.demo.configuration import github_tables
from superagent.demo.stack import Stack
from superagent.demo.standins.github import GitHub, Repository, User
from tests.support import typo_repository
from tests.support.servers import Redis

# Where scripts/bench installs the package.
PACKAGES = Path(sys.prefix) / "bench"
REMARK = "I see it too, on the `main` branch. It is in the **first** paragraph of the page."

CONNECT = "from superagent.work.run import run_row; run_row('connect', 'widgets')"
COUNT = """
import json
from django.db import connection
from superagent.work import broker, queues
counts = {"queue messages": broker.unread(queues.Queue.EVALS)}
with connection.cursor() as cursor:
    for rows in %r:
        cursor.execute(f"SELECT COUNT(*) FROM {rows}")
        counts[rows] = cursor.fetchone()[0]
print(json.dumps(counts))
"""


@dataclass
class Series:
    """One kind of delivery to one receiver."""

    address: tuple[str, int]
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
    with testbed.stack() as stack, ExitStack() as running:
        redis = running.enter_context(Redis(stack.directory / "redis.sock"))
        github = running.enter_context(GitHub(stack.directory / "github"))
        repository, alice = github.create_repository("acme/widgets", typo_repository.FILES), github.user("alice")
        stack.environment |= {"REDIS_URL": redis.url, "WEBHOOK_SECRET": github.webhook_secret}
        stack.configure(github_tables(github))
        stack.run("shell", "--no-imports", "--command", CONNECT)

        mention = f"@{github.agent.login} please fix this. {REMARK}"
        mentions = [_comments(repository, alice, mention, size) for _ in range(rounds)]
        remarks = [_comments(repository, alice, REMARK, size) for _ in range(rounds)]
        ours = running.enter_context(_serving(stack, stack.command("web", "--fd")))
        stored, filtered = Series(ours, mentions, b'"stored"'), Series(ours, remarks, b"does not address the agent")
        bare = Series(running.enter_context(_baseline(stack, "bare")), mentions, b"ok")
        package = Series(running.enter_context(_baseline(stack, "github_app")), mentions, b"event_id")

        order = [filtered, bare, stored, package]
        for number in range(rounds):
            for series in reversed(order) if number % 2 else order:
                series.rates.append(flood(series.address, series.rounds[number], series.expected))
        _require_rows(stack, stored=stored.sent, filtered=filtered.sent)

    yield stored.against(bare, "Webhooks stored as Triggers, against a bare view", 0.35)
    yield filtered.against(bare, "Webhooks filtered, against a bare view", 0.75)
    yield stored.against(package, "Webhooks stored as Triggers, against django-github-app", 1)


def _comments(repository: Repository, author: User, text: str, count: int) -> list[bytes]:
    """Returns the webhooks of `count` comments, each on an issue of its own, which is no Thread yet."""
    issues = (repository.open_issue(author, typo_repository.TITLE, typo_repository.REPORT) for _ in range(count))
    return [on_the_wire(issue.add_comment(author, text).delivery) for issue in issues]


@contextmanager
def _baseline(stack: Stack, name: str) -> Iterator[tuple[str, int]]:
    with _serving(stack, [sys.executable, "-m", "benchmarks.receivers", name], PYTHONPATH=str(PACKAGES)) as address:
        yield address


@contextmanager
def _serving(stack: Stack, command: list[str], **variables: str) -> Iterator[tuple[str, int]]:
    """Run a server, which gets its socket as the last argument. Yields its address once it answers."""
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        address, fd = listener.getsockname(), listener.fileno()
        server = subprocess.Popen(
            [*command, str(fd)], env=stack.environment | variables, pass_fds=[fd], stdout=subprocess.DEVNULL
        )
    with server:
        try:
            stack.http.get(f"http://127.0.0.1:{address[1]}/healthz", timeout=120)
            yield address
        finally:
            server.terminate()


def _require_rows(stack: Stack, *, stored: int, filtered: int) -> None:
    expected = {
        "threads_thread": stored,
        "threads_trigger": stored,
        "threads_candidate WHERE state = 'waiting'": stored,
        "work_work WHERE kind = 'eval'": stored,
        "threads_delivery WHERE outcome = 'stored'": stored,
        "threads_delivery WHERE outcome = 'filtered'": filtered,
        "bare_received": stored,
        "django_github_app_eventlog": stored,
    }
    found = json.loads(stack.run("shell", "--no-imports", "--command", COUNT % (list(expected),)))
    if found != expected | {"queue messages": stored}:
        raise RuntimeError(f"Of {stored} stored and {filtered} filtered webhooks, this is left: {found}")
