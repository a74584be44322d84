"""What a worker is told when the host cuts its turn or its history short."""

import pytest
from pydantic_ai import ModelRequest, ModelResponse, ToolCallPart, ToolReturnPart

from executor.context.compaction import count_older
from tests.support.model_scripts import ANSWER, shell
from tests.support.world import configure, in_thread


@pytest.mark.slow
def test_turn_that_waits_out_the_daily_cap_is_told_once_that_its_processes_are_gone(world):
    def use_up_the_day(call):
        in_thread(configure, "execution.daily_tokens = 1")
        return shell("tail -f /dev/null &")

    configure('sources.widgets.services = "date +%N; exit 1"')
    world.run(use_up_the_day, ANSWER)
    world.later("turns")
    configure("execution.daily_tokens = 100_000_000")
    world.later("turns")
    since = world.worker_calls[-1].text.partition("Exit code 0.")[2]
    assert (since.count("its processes are gone"), since.count("services has failed")) == (1, 1)


def test_message_that_follows_a_large_result_is_not_summarised_unseen():
    messages = [
        ModelRequest.user_text_prompt("The Mandate"),
        ModelResponse([ToolCallPart("shell", {}, "1")]),
        ModelRequest([ToolReturnPart("shell", "x" * 30_000, "1")]),
        ModelRequest.user_text_prompt("A new message"),
    ]
    assert count_older(messages, 32_000) == 3
