"""Each provider, through its real client library."""

import pytest
from genai_prices import Usage, calc_price
from pydantic_ai.models.openai import OpenAIResponsesModel

from executor.llm.limits import Limits
from executor.llm.providers import connect
from superagent.config import store
from superagent.config.schema import PROVIDERS, ModelSettings
from superagent.core.evals.models import Decision
from superagent.work.models import Work
from tests.support.configurations import MODELS, imitate
from tests.support.executor.long_work import play_long_work
from tests.support.model_scripts import ASK, FIX
from tests.support.world import configure


@pytest.mark.slow
@pytest.mark.parametrize("provider", sorted({*PROVIDERS, "mistral"} - {"openai-compatible"}))
def test_provider_takes_a_request_through_a_follow_up_to_a_pull_request_and_is_charged_its_price(world, provider):
    """Mistral has no name of its own, and stands for `openai-compatible`."""
    imitate(world.model, provider, MODELS[provider])
    play_long_work(world, ASK, *FIX)
    world.request()
    world.work()
    world.write("The usual one.")
    ticket, bill = world.ticket, world.model.bill[1:]
    assert (ticket.stage, ticket.steps, len(world.repository.pulls)) == ("person/review", 4, 1)
    assert "The usual one." in world.worker_calls[-1].text
    assert ticket.tokens == sum(each.input_tokens + each.output_tokens for each in bill)
    assert (bill[-1].cached_tokens > 0) == (provider not in {"mistral", "ollama"})
    listed = {"bedrock": "aws", "moonshot": "moonshotai"}.get(provider, provider)
    price = 0 if provider in {"alibaba", "ollama"} else sum(listed_price(each, listed) for each in bill)
    assert ticket.micro_usd == pytest.approx(price, abs=len(bill))


def listed_price(usage, provider):
    counts = {"cache_read_tokens": usage.cached_tokens, "cache_write_tokens": usage.cache_write_tokens}
    used = Usage(input_tokens=usage.input_tokens, output_tokens=usage.output_tokens, **counts)
    return float(calc_price(used, usage.model, provider_id=provider).total_price) * 1e6


@pytest.mark.parametrize(
    ("provider", "name", "address", "is_responses"),
    [
        ("openai", "gpt-5-codex", "", True),
        ("openai", "o3-pro", "", True),
        ("openai", "gpt-5", "", False),
        ("openai", "gpt-5-codex", "https://gateway.invalid/v1", False),
        ("azure", "gpt-5-codex", "https://team.invalid", True),
        ("azure", "deepseek-v4-pro", "https://team.invalid", False),
    ],
)
def test_codex_and_pro_models_get_responses_at_their_makers_address(provider, name, address, is_responses):
    model = connect.connect(ModelSettings(provider=provider, name=name, base_url=address, api_key="k"), Limits())
    assert isinstance(model, OpenAIResponsesModel) == is_responses


@pytest.mark.parametrize(
    ("provider", "typed", "used"),
    [
        ("azure", "https://team.invalid/", "https://team.invalid/openai/v1/"),
        (
            "azure",
            "https://team.invalid/openai/deployments/a/responses?api-version=1",
            "https://team.invalid/openai/v1/",
        ),
        ("ollama", "http://box.invalid:11434", "http://box.invalid:11434/v1/"),
        ("ollama", "http://box.invalid:11434/v1/", "http://box.invalid:11434/v1/"),
    ],
)
def test_address_may_be_typed_as_the_provider_shows_it(provider, typed, used):
    settings = ModelSettings(provider=provider, name="any", base_url=typed, api_key="k")
    assert connect.connect(settings, Limits()).base_url == used


def test_ollamas_key_in_the_environment_goes_to_no_configured_address(monkeypatch):
    monkeypatch.setenv("OLLAMA_API_KEY", "for-the-cloud")
    model = connect.connect(ModelSettings(provider="ollama", name="any", base_url="http://box.invalid"), Limits())
    assert model.client.api_key != "for-the-cloud"


def test_each_request_starts_with_the_one_before(world):
    world.run(*FIX)
    first, second, third = (call.body for call in world.worker_calls)
    for earlier, later in [(first, second), (second, third)]:
        assert later["messages"][: len(earlier["messages"])] == earlier["messages"]
        assert later["tools"] == earlier["tools"]


def test_roles_can_have_different_models(world):
    configure('models.eval.name = "small"')
    world.run(ASK)
    assert [call.model for call in world.model.calls] == ["small", "scripted"]


def test_environment_names_the_model_until_one_is_configured(world, monkeypatch):
    store.replace(store.current().document | {"models": {}})
    monkeypatch.setenv("SUPERAGENT_MODEL", "openai:gpt-test")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{world.model.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", world.model.api_key)
    assert world.run(*FIX).stage == "person/review"
    assert {call.model for call in world.model.calls} == {"gpt-test"}


def test_missing_key_names_its_variable():
    with pytest.raises(connect.Unusable, match="DEEPSEEK_API_KEY"):
        connect.connect(ModelSettings(provider="deepseek", name="deepseek-flash"), Limits())


def test_compatible_server_gets_the_output_limit_under_its_common_name(world):
    world.run(ASK)
    assert [call.body["max_tokens"] for call in world.model.calls] == [8000, 16_000]


def test_key_that_an_error_quotes_is_not_cut_before_it_is_redacted(world):
    key = world.model.api_key
    world.request()
    # Wherever the error is cut, that is inside the key.
    world.model.fail("POST", "", 401, times=None, message=key * (2000 // len(key)))
    world.work()
    stored = str([*Decision.objects.values("explanation"), *Work.objects.values("error"), *world.said])
    assert "[redacted]" in stored
    assert f"]{key[0]}" not in stored
