"""DeepSeek's thinking mode wants each tool call's reasoning back, also from a history that was stored."""

from dataclasses import replace

import pytest

from tests.support.configurations import use_provider
from tests.support.model_scripts import ANSWER, ASK, KILL_THE_SANDBOX, shell


@pytest.mark.slow
def test_reasoning_is_sent_back_word_for_word_after_a_crash_and_after_a_question(world):
    use_provider(world, "deepseek", "deepseek-flash", "")
    thoughts = ["Look first.\n", "先跑测试。", "Better ask."]
    steps = zip([shell("true"), KILL_THE_SANDBOX, ASK], thoughts, strict=True)
    world.run(*[replace(step, reasoning=thought) for step, thought in steps], ANSWER)
    world.later()
    world.write("The usual one.")
    assert (world.ticket.outcome, world.ticket.assignments.count()) == ("completed", 3)
    sent = [
        [message["reasoning_content"] for message in call.body["messages"] if message["role"] == "assistant"]
        for call in world.worker_calls
    ]
    assert sent == [thoughts[:step] for step in range(4)]
