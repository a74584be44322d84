"""What a call is charged, and how close to its cap a Ticket gets."""

import pytest
from pydantic_ai import ModelRequest, ModelResponse, TextPart
from pydantic_ai.usage import RequestUsage

from executor.llm.prices import cost_of
from executor.llm.prompt import Prompt
from superagent.config.schema import ModelSettings
from superagent.demo.standins.model import say, tool
from superagent.ops.health.system_problems import problems
from tests.support.configurations import imitate
from tests.support.model_scripts import ACCEPT, ANSWER, FIX, costing
from tests.support.world import configure

STEP = RequestUsage(input_tokens=100_000, cache_read_tokens=99_000, output_tokens=100)
TYPED = {"input_usd_per_mtok": 2, "output_usd_per_mtok": 10}


@pytest.mark.parametrize(
    ("name", "keys", "micro_usd"),
    [
        ("anthropic/claude-sonnet-4.5", {}, 3000 + 29_700 + 1500),
        ("anthropic/claude-sonnet-4.5:nitro", {}, 3000 + 29_700 + 1500),
        ("some-vendor/claude-sonnet-4-5", {}, 3000 + 29_700 + 1500),
        ("anthropic/claude-sonnet-4.5", {"input_usd_per_mtok": 2}, 2000 + 19_800 + 1500),
        ("unknown", TYPED | {"cached_input_usd_per_mtok": 0.3}, 2000 + 29_700 + 1000),
        ("unknown", TYPED, 200_000 + 1000),
        ("unknown", {}, 0),
        ("deepseek-r1:8b", {"provider": "ollama"}, 0),
    ],
)
def test_cached_step_is_charged_the_cached_price(name, keys, micro_usd):
    assert cost_of(STEP, ModelSettings(**{"provider": "openai-compatible", "name": name} | keys)).micro_usd == micro_usd


@pytest.mark.slow
def test_claude_through_openrouter_as_a_compatible_server_is_priced_and_cached(world):
    imitate(world.model, "openrouter", "anthropic/claude-sonnet-4.5", provider="openai-compatible")
    ticket = world.run(*FIX)
    assert (ticket.stage, ticket.micro_usd > 0) == ("person/review", True)
    assert [each.cached_tokens > 0 for each in world.model.bill] == [False, False, True, True]


def test_gateway_to_claude_need_not_answer_as_openrouter_does(ask, model):
    imitate(model, "", "claude-sonnet-4-5")
    assert ask().text


def test_count_is_trusted_only_for_the_messages_and_the_model_that_it_was_of():
    long, more = ModelRequest.user_text_prompt("word " * 80_000), ModelRequest.user_text_prompt("9" * 1000)
    counted = ModelResponse([TextPart("Yes.")], usage=RequestUsage(input_tokens=80_000, output_tokens=2))
    answer = Prompt("Be brief.", [long]).noted_in(counted, "m")
    assert 81_002 <= Prompt("Be brief.", [long, answer, more]).tokens("m").most < 81_300
    assert Prompt("Be brief. " * 1000, [long, answer, more]).tokens("m").most > 86_000
    assert Prompt("Be brief.", [long, answer, more]).tokens("another").most > 200_000
    assert Prompt("Be brief.", [more, answer, more]).tokens("m").most < 3000


@pytest.mark.slow
@pytest.mark.parametrize(
    ("imitated", "name", "keys", "rates"),
    [
        ("anthropic", "claude-opus-5", {}, (5, 0.5, 6.25, 25)),
        ("vllm", "uncached", {"input_usd_per_mtok": 15, "output_usd_per_mtok": 75}, (15, 15, 15, 75)),
    ],
)
def test_ticket_spends_most_of_its_cap_and_never_more(world, imitated, name, keys, rates):
    """The history is 200 steps long or more, and the price is worked out from the stand-in's own bill."""
    imitate(world.model, "vllm", "free", input_usd_per_mtok=0, output_usd_per_mtok=0, context_tokens=200_000)
    configure("execution.ticket_steps = 1000")
    steps = iter(range(1000))

    def script(call):
        if call.tools == ["route"] or not call.tools:
            return ACCEPT if call.tools else say("I have read a lot.")
        if (step := next(steps)) == 200:
            return tool("report", status="waiting", summary="Halfway.", question="Go on?")
        return tool("load_skill", name=f"{step} " + "word " * 300)

    world.model.script = script
    world.request()
    world.work()
    configure("models.default = { input_usd_per_mtok = 5, output_usd_per_mtok = 25 }")
    imitate(world.model, imitated, name, **keys)
    world.model.bill.clear()
    world.write("Go on.")

    fresh, cached, written, output = rates
    billed = sum(
        (each.input_tokens - each.cached_tokens - each.cache_write_tokens) * fresh
        + each.cached_tokens * cached
        + each.cache_write_tokens * written
        + each.output_tokens * output
        for each in world.model.bill
    )
    ticket = world.ticket
    print(f"{name}: ${billed / 1e6:.3f} in {len(world.model.bill)} calls, from {world.model.bill[0]}")
    assert (ticket.stage, ticket.micro_usd) == ("person/blocked", pytest.approx(billed, abs=1000))
    assert 0.85 * 5e6 <= billed <= 5e6
    assert (
        f"has spent ${ticket.micro_usd / 1e6:.2f}, and its next step could pass its spending limit of $5."
        in world.said[-1]
    )


@pytest.mark.slow
def test_model_without_a_price_is_flagged_once_it_could_have_reached_a_cap(world):
    def flagged():
        return [each.what for each in problems() if "price" in each.what]

    world.run(costing(ANSWER, 100_000))
    assert flagged() == []
    world.run(costing(ANSWER, 300_000))
    assert flagged() == ["The price of scripted is not known, so no cap on money holds for it."]
    configure("models.default = { input_usd_per_mtok = 0, output_usd_per_mtok = 0 }")
    assert flagged() == []
