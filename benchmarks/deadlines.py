"""The slowest answer to a webhook where an answer could come late: without Redis, and from a new web process."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figure import Figure
from benchmarks.team import Team, fixing, serving
from benchmarks.testbed import Testbed
from superagent.demo.configuration import encrypted_feishu_tables
from superagent.demo.standins.feishu import Chat, Feishu, Person
from tests.support.servers import Redis


def measure(testbed: Testbed) -> Iterator[Figure]:
    tries = range(1 if testbed.quick else 5)
    with (
        tempfile.TemporaryDirectory() as directory,
        Redis(Path(directory, "redis.sock")) as redis,
        serving(testbed, fixing(), REDIS_URL=redis.url) as team,
        Feishu() as feishu,
    ):
        team.finish(1)
        for state, outage in {"frozen": redis.frozen, "down": redis.down}.items():
            with outage():
                seconds = max(_request_without_redis(team) for _ in tries)
            yield Figure(f"Slowest webhook with Redis {state}", f"{seconds:.2f} s", "", seconds, at_most=1)

        alice = feishu.person("alice")
        group = feishu.group(alice)
        team.stack.configure(encrypted_feishu_tables(feishu, group, alice))
        seconds = max(_first_event(team, feishu, group, alice) for _ in tries)
        yield Figure("Slowest first Feishu event after a start", f"{seconds:.2f} s", "", seconds, at_most=3)


def _request_without_redis(team: Team) -> float:
    time.sleep(3)  # over `broker.QUIET_SECONDS`, or the web process would not try Redis again
    started = time.monotonic()
    assert "stored" in team.ask().delivery.answer
    return time.monotonic() - started


def _first_event(team: Team, feishu: Feishu, group: Chat, person: Person) -> float:
    team.stack.stop()
    team.stack.start()
    feishu.webhook_url = f"{team.stack.url}/webhooks/feishu/chat/"
    started = time.monotonic()
    assert group.say(person, "@agent please fix the typo in the greeting").answer["outcome"] == "stored"
    return time.monotonic() - started
