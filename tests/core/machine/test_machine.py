"""`MACHINE_SEEDS=100-119 pytest -s tests/core/machine` runs twenty other seeds, and prints what each reached."""

import os
from collections import Counter

import pytest
from hypothesis import HealthCheck, Phase, seed
from hypothesis import settings as hypothesis_settings
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants
from hypothesis.stateful import run_state_machine_as_test

from tests.core.machine.installation import Installation
from tests.core.machine.machine import Machine

EXAMPLES = 9
MOVES = 90
MOST_ROUNDS = 8
MUST_REACH = (
    "accept",
    "inferred accept",
    "stop with unsent Effects",
    "request overtaken by its stop",
    "ended Ticket's request evaluated again",
    "resume",
    "hand-back",
    "message to two open Tickets",
    "sent question",
    "question while one is open",
    "sent answer",
    "sent ready",
    "late delivery",
    "repeated delivery",
    "lost reply",
    "Policy change during a model call",
    "write by a superseded holder",
)


def seeds():
    first, _, last = os.environ.get("MACHINE_SEEDS", "0").partition("-")
    return range(int(first), int(last or first) + 1)


@pytest.fixture(autouse=True)
def _same_draws_in_any_process(monkeypatch):
    """Hypothesis mixes in numbers from whatever modules are loaded, which depends on the tests that ran before."""
    monkeypatch.setattr(providers, "_get_local_constants", Constants)


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("number", seeds())
def test_promises_hold_whatever_happens(number, transactional_db, redis_server, model, settings, tmp_path_factory):
    """Any change to the product shifts the walk, so it goes on for more rounds until it has been everywhere."""
    reached = Counter()

    def machine():
        return Machine(Installation(tmp_path_factory.mktemp("example"), model, settings), model, MOVES, reached)

    # No shrinking: each try takes seconds, and a failure prints its whole story.
    options = hypothesis_settings(
        max_examples=EXAMPLES,
        stateful_step_count=MOVES + 1,
        phases=[Phase.generate],
        suppress_health_check=[HealthCheck.too_slow],
        report_multiple_bugs=False,
    )
    for turn in range(MOST_ROUNDS):
        run_state_machine_as_test(seed(number * MOST_ROUNDS + turn)(machine), settings=options)
        reached["round"] += 1
        if not (missed := [state for state in MUST_REACH if not reached[state]]):
            break
    print(dict(sorted(reached.items())))
    assert not missed, "the product no longer gets there, or the moves' weights need tuning"
