"""Intake, sweep, overview and search with a long history, against a tenth of it."""

import multiprocessing
import os
import statistics
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

import django
from django.utils.module_loading import import_string

from benchmarks.figure import Figure
from benchmarks.testbed import Testbed
from tests.support.servers import Redis

TICKETS, ROUNDS, WARM_UP = 100_000, 101, 10
QUICK_TICKETS, QUICK_ROUNDS = 3_000, 3

# No worker role runs, so nothing calls these addresses.
CONFIGURATION = """
models.default = { provider = "openai-compatible", name = "scripted", base_url = "http://model.invalid/v1" }
sources.widgets = { kind = "github", account = "main", repository = "acme/widgets", receive_all = ["comments"] }
sources.gadgets = { kind = "github", account = "main", repository = "acme/gadgets", receive_all = ["comments"] }
policy.sources.widgets.allowed = ["alice"]
policy.sources.gadgets.allowed = ["alice"]

[github.main]
api_url = "http://github.invalid"
token = "a-benchmark-token"
login = "acme-agent"
webhook_secret = "a-benchmark-secret"
poll_seconds = 0
"""

# Calls a function, named by its dotted path, in an installation's process.
Installation = Callable[..., Any]


def measure(testbed: Testbed) -> Iterator[Figure]:
    tickets, rounds = (QUICK_TICKETS, QUICK_ROUNDS) if testbed.quick else (TICKETS, ROUNDS)
    with _installation(testbed, tickets) as large, _installation(testbed, tickets // 10) as small:
        for name in large("benchmarks.scale_actions.names"):
            long, short = _medians(name, [large, small], rounds)
            yield Figure(
                f"{name}, at {tickets:,} Tickets against a tenth",
                measured=f"{long * 1000:.1f} ms",
                baseline=f"{short * 1000:.1f} ms",
                value=long / short,
                at_most=1.5,
            )


def _medians(name: str, installations: list[Installation], rounds: int) -> list[float]:
    """Returns each installation's median. They take turns, so that whatever else slows the machine slows both."""
    runs = [
        [each("benchmarks.scale_actions.seconds_of", name) for each in installations] for _ in range(WARM_UP + rounds)
    ]
    return [statistics.median(seconds) for seconds in zip(*runs[WARM_UP:], strict=True)]


@contextmanager
def _installation(testbed: Testbed, tickets: int) -> Iterator[Installation]:
    """Yields a seeded installation in a process of its own, as Django's settings can name only one installation."""
    with testbed.stack() as stack, Redis(stack.directory / "redis.sock") as redis:
        stack.environment["REDIS_URL"] = redis.url
        stack.configure(CONFIGURATION)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _set_up, (stack.environment,)) as process:

            def call(path: str, *arguments: object) -> Any:
                return process.submit(_call, path, *arguments).result()

            call("benchmarks.history.seed", tickets)
            yield call


def _set_up(environment: Mapping[str, str]) -> None:
    os.environ.clear()
    os.environ.update(environment, DJANGO_SETTINGS_MODULE="superagent.settings")
    django.setup()


def _call(path: str, *arguments: object) -> Any:
    return import_string(path)(*arguments)
