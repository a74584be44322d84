"""The host adapts to what a model says of itself, and remembers it."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.db.models import F

from executor.llm.failures import Fault, ModelFailure
from executor.models import ModelRecord
from superagent.demo.standins.model import Reply, say, tool
from tests.support.configurations import MODELS, imitate
from tests.support.executor.long_work import count, play_long_work
from tests.support.model_scripts import ACCEPT, ANSWER, ASK, COMMIT, FIX, PUBLISH, READY
from tests.support.world import configure

THOUGHTS = Reply(reasoning="Hm, let me think.", is_cut=True)


def refusals(model):
    return sum(request.status != 200 for request in model.requests)


@pytest.mark.slow
@pytest.mark.parametrize("provider", sorted(MODELS.keys() - {"ollama"}))
def test_stated_limits_are_learned_in_each_providers_words(llm, ask, model, provider):
    imitate(model, provider, MODELS[provider])
    model.output_tokens, model.context_tokens = 4096, 32_768
    ask()
    ask()
    assert ([call.most_output for call in model.calls], refusals(model)) == ([16_000, 4096, 4096], 1)
    with pytest.raises(ModelFailure) as raised:
        ask("word " * 40_000)
    # Responses names no size, so all that is known is that this prompt was too long.
    learned = pytest.approx(50_000, abs=100) if model.calls[-1].wire == "responses" else 32_768
    assert (raised.value.fault, llm.context_tokens) == (Fault.TOO_LONG, learned)


def test_limit_is_forgotten_after_a_day_and_with_the_settings(llm, ask, model):
    imitate(model, "deepseek", "deepseek-flash")
    model.output_tokens = 4096
    ask()
    ModelRecord.objects.update(learned_at=F("learned_at") - timedelta(hours=25))
    ask()
    configure("models.default.max_output_tokens = 5000")
    ask()
    assert [call.most_output for call in model.calls] == [16_000, 4096, 16_000, 4096, 5000, 4096]


def test_server_that_counts_the_answer_in_its_context_gets_a_shorter_one(ask, model):
    imitate(model, "vllm")
    model.context_tokens = 8192
    ask()
    assert [call.most_output for call in model.calls] == [16_000, 2048]


@pytest.mark.parametrize("name", ["gpt-5-codex", "gpt-5"])
def test_gateway_to_openai_gets_the_api_and_the_key_that_the_model_asks_for(ask, model, name):
    imitate(model, "openai", name, provider="openai-compatible")
    ask()
    refused = refusals(model)
    ask()
    assert (refusals(model), model.calls[-1].wire) == (refused, "responses" if "codex" in name else "chat")


@pytest.mark.parametrize("provider", ["alibaba", "moonshot"])
def test_model_that_refuses_a_forced_tool_is_refused_once(world, provider):
    imitate(world.model, provider, MODELS[provider], provider="openai-compatible")
    assert world.accept() != world.accept()
    assert refusals(world.model) == 1


@pytest.mark.slow
def test_thinking_model_behind_a_compatible_address_gets_its_reasoning_back(world):
    imitate(world.model, "moonshot", "kimi-k2.6", provider="openai-compatible")
    assert world.run(*FIX).stage == "person/review"


@pytest.mark.slow
@pytest.mark.parametrize("limit", [{"context_tokens": 12_000}, {"largest_body": 48_000}])
def test_overflow_leads_to_a_summary(world, limit):
    imitate(world.model, "llama.cpp")
    vars(world.model).update(limit)
    play_long_work(world, *map(count, range(100, 108)), ANSWER)
    world.request()
    world.work()
    assert world.ticket.outcome == "completed"
    assert "I have counted a lot." in world.worker_calls[-1].text
    assert 1 <= refusals(world.model) <= (1 if "context_tokens" in limit else 3)


@pytest.mark.slow
def test_ollama_is_sent_no_prompt_that_it_would_cut(world):
    imitate(world.model, "ollama")
    world.model.context_tokens = 12_000
    play_long_work(world, *map(count, range(100, 106)), ANSWER)
    world.request()
    world.work()
    assert (world.ticket.outcome, max(call.tokens for call in world.model.calls) <= 12_000) == ("completed", True)


def test_ollama_that_was_restarted_with_more_context_is_asked_again(ask, model):
    imitate(model, "ollama")
    model.context_tokens = 4096
    with pytest.raises(ModelFailure, match="OLLAMA_CONTEXT_LENGTH"):
        ask("word " * 5000)
    model.context_tokens = 32_768
    assert ask("word " * 5000).text


@pytest.mark.slow
def test_long_thread_is_shortened_for_a_small_context(world):
    imitate(world.model, "llama.cpp")
    world.model.context_tokens = 10_000
    play_long_work(world, ANSWER)
    world.request("Hello.")
    for number in range(25):
        world.issue.comment(world.alice, f"Remark {number}. " * 300)
    world.write("@acme-agent please fix the typo")
    assert world.ticket.outcome == "completed"
    assert "please fix the typo" in world.calls("route")[-1].text


@pytest.mark.slow
def test_mandate_that_still_does_not_fit_after_a_summary_is_cut_further(world):
    imitate(world.model, "llama.cpp")
    play_long_work(world, ANSWER)
    world.request("@acme-agent please explain this log: " + "0123456789 " * 2500)
    world.work("evals")
    world.model.context_tokens = 7400
    world.work()
    assert world.ticket.outcome == "completed"
    assert len([call for call in world.worker_calls if not call.tools]) > 1


@pytest.mark.slow
def test_context_that_holds_no_worker_is_named(world):
    imitate(world.model, "llama.cpp")
    world.model.context_tokens = 2048
    assert world.run(*FIX).stage == "person/failed"
    assert "context window" in world.said[0]


@pytest.mark.slow
def test_reasoning_that_is_cut_off_gets_more_room(world):
    def once_there_is_room(reply, tokens):
        return lambda call: reply if call.most_output >= tokens else THOUGHTS

    ticket = world.run(once_there_is_room(COMMIT, 64_000), PUBLISH, READY, route=once_there_is_room(ACCEPT, 16_000))
    assert ticket.stage == "person/review"
    assert [call.most_output for call in world.worker_calls] == [16_000, 32_000, 64_000, 64_000, 64_000]


@pytest.mark.slow
def test_configured_limit_that_cuts_the_reasoning_off_is_named(world):
    configure("models.worker.max_output_tokens = 2000")
    assert (world.run(THOUGHTS).stage, len(world.worker_calls)) == ("person/failed", 2)
    assert "output limit of 2,000 tokens" in world.said[0]


@pytest.mark.slow
def test_sloppy_replies_are_understood(world):
    def sloppy(reply, *ways):
        return replace(reply, sloppy=frozenset(ways))

    steps = [
        sloppy(tool("read_checks"), "null_arguments", "no_usage"),
        sloppy(COMMIT, "object_arguments", "no_id", "no_type", "odd_finish_reason"),
        tool("shell", '{"command": "true'),
        tool("publish", '"{\\"title\\": \\"Fix the typo\\", \\"body\\": \\"Fixes #1\\", \\"draft\\": null}"'),
        READY,
    ]
    assert world.run(*steps, route=sloppy(ACCEPT, "object_arguments", "no_id")).stage == "person/review"
    assert (refusals(world.model), len(world.said)) == (0, 1)


def test_answer_that_an_eval_refuses_is_sent_back(world):
    world.play(ASK, route=lambda call: ACCEPT if "exactly one call of `route`" in call.text else say("I accept."))
    world.request()
    world.work("evals")
    world.later("evals")
    assert (world.decision.kind, len(world.calls("route"))) == ("accept", 2)
