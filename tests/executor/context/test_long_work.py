"""A long history fits the model's context, and costs the database no more than a short one."""

from itertools import pairwise

import pytest
from django.db import connections
from django.test.utils import CaptureQueriesContext

from executor.models import Step
from superagent.work.queues import Queue
from superagent.work.run import drain
from tests.support.executor.long_work import count, play_long_work
from tests.support.model_scripts import ANSWER, ASK, shell
from tests.support.world import configure


@pytest.mark.slow
def test_history_is_compacted_with_the_mandate_and_peoples_words_in_view(world):
    configure("models.default.context_tokens = 20_000")
    play_long_work(world, ASK, *map(count, range(100, 112)), ASK, ANSWER)
    world.request()
    world.work()
    world.write("Use the British spelling.")
    world.write("Yes.")
    assert world.ticket.outcome == "completed"
    assert max(len(call.raw) for call in world.worker_calls) < 20_000 * 4

    steps = [call for call in world.worker_calls if call.tools]
    assert all(words in call.text for call in steps[1:] for words in ("Your Mandate", "Only the typo.", "British"))
    assert "I have counted a lot." in steps[-1].text
    assert "100500" not in steps[-1].text
    assert Step.objects.filter(message__contains="100500").exists()

    histories = [call.body["messages"] for call in steps]
    fresh_starts = sum(later[: len(earlier)] != earlier for earlier, later in pairwise(histories))
    assert 2 <= fresh_starts == len(world.worker_calls) - len(steps) <= 4


@pytest.mark.slow
def test_history_that_the_provider_finds_too_long_is_compacted_at_once(world):
    play_long_work(world, count(100), count(101), ASK, ANSWER)
    world.request()
    world.work()
    world.model.fail("POST", "", 400, message="This model's maximum context length is 8192 tokens.")
    world.write("The usual one.")
    assert world.ticket.outcome == "completed"
    assert "100500" not in world.worker_calls[-1].text
    assert "The usual one." in world.worker_calls[-1].text


def test_database_work_for_a_step_does_not_grow_with_the_history(world):
    seen = []

    def step(call):
        seen.append(len(queries))
        return shell(f"echo {call.step}")

    world.play(*[step] * 20, ASK)
    world.accept()
    with CaptureQueriesContext(connections["default"]) as queries:
        drain(Queue.TURNS)
    per_step = [later - earlier for earlier, later in pairwise(seen)]
    assert len(set(per_step)) == 1
    assert not [query for query in queries[seen[0] :] if query["sql"].startswith("SELECT") and "_step" in query["sql"]]
