"""Each provider, through its real client library."""

import pytest

from executor.llm import providers
from superagent.config import store
from superagent.config.schema import ModelSettings
from superagent.core.evals.models import Decision
from superagent.core.tickets.models import Charge, Ticket
from superagent.ops.health import needs_a_person, system_problems
from superagent.work.models import Work
from tests.support.configurations import use_provider
from tests.support.model_scripts import ASK, FIX
from tests.support.world import configure


@pytest.fixture(autouse=True)
def _no_backoff(monkeypatch):
    monkeypatch.setattr("executor.llm.retry.RETRY_SECONDS", (0, 0, 0))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("provider", "name", "path", "wire"),
    [
        ("openai-compatible", "local", "/v1", "chat"),
        ("deepseek", "deepseek-flash", "", "chat"),
        ("openai", "gpt-test", "/v1", "chat"),
        ("anthropic", "claude-test", "", "anthropic"),
    ],
)
def test_provider_routes_works_and_resumes_from_the_stored_history(world, provider, name, path, wire):
    use_provider(world, provider, name, path)
    world.run(ASK, *FIX)
    world.issue.comment(world.alice, "The usual one.")
    world.work()
    assert world.ticket.stage == "person/review"
    assert {(call.wire, call.model) for call in world.model.calls} == {(wire, name)}
    assert {request.status for request in world.model.requests} == {200}
    assert world.ticket.tokens > 0


def test_each_request_starts_with_the_one_before(world):
    world.run(*FIX)
    first, second, third = (call.body for call in world.worker_calls)
    for earlier, later in [(first, second), (second, third)]:
        assert later["messages"][: len(earlier["messages"])] == earlier["messages"]
        assert later["tools"] == earlier["tools"]


def test_known_model_is_charged_at_its_published_price(world):
    use_provider(world, "deepseek", "deepseek-flash", "")
    assert world.run(ASK).micro_usd > 0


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


@pytest.mark.slow
@pytest.mark.parametrize(("status", "refunded"), [(408, 0), (429, 3), (503, 3)])
def test_passing_failure_is_retried_and_only_a_timeout_stays_charged(world, status, refunded):
    world.request()
    world.work("evals")
    world.model.fail("POST", "", status, times=3)
    world.work()
    assert world.ticket.stage == "person/review"
    assert Charge.objects.filter(tokens=0, settled=True).count() == refunded


@pytest.mark.slow
@pytest.mark.parametrize(("status", "tries"), [(401, 1), (500, 4)])
def test_lasting_failure_fails_the_ticket_and_keeps_the_detail_out_of_the_comment(world, status, tries):
    world.request()
    world.work("evals")
    world.model.fail("POST", "", status, times=tries, message="internal-gateway.example said no")
    world.work()
    assert (world.ticket.stage, world.ticket.steps) == ("person/failed", tries)
    assert "internal-gateway" not in world.said[0]
    assert "internal-gateway" in needs_a_person.needs()[0].summary


@pytest.mark.slow
def test_outage_for_everyone_is_waited_out_in_silence_as_one_problem_and_costs_no_more_steps(world):
    first, second = world.accept(), world.accept()
    world.model.fail("POST", "", 503, times=None)
    for _ in range(3):
        world.later()
    assert list(Ticket.objects.values_list("stage", "steps")) == [("working/queued", 4)] * 2
    assert (world.said, needs_a_person.needs()) == ([], [])
    assert sum("provider is down" in str(problem) for problem in system_problems.problems()) == 1

    world.model.clear_faults()
    world.later()
    assert {ticket.id for ticket in Ticket.objects.filter(stage="person/review")} == {first.id, second.id}


def test_missing_key_names_its_variable():
    with pytest.raises(providers.Unusable, match="DEEPSEEK_API_KEY"):
        providers.connect(ModelSettings(provider="deepseek", name="deepseek-flash"))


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
