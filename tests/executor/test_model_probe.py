"""The set-up test meets what work will meet."""

import pytest

from superagent.demo.standins.model import say, tool
from superagent.ops.setup import checklist_probes
from tests.support.configurations import MODELS, imitate
from tests.support.model_scripts import playing, shell, task_of
from tests.support.world import configure


@pytest.fixture
def probe(db, model):
    model.script = playing(shell("echo ready"))
    return lambda: [f"{each.grade} {each.detail}" for each in checklist_probes.model()]


def test_it_reports_the_price_the_context_and_the_cache(probe, model):
    imitate(model, "openrouter", name := "anthropic/claude-sonnet-4.5")
    works, price, context, cache = probe()
    assert works == f"ok {name} answered, and called a tool."
    assert price == f"ok {name}: its price per million tokens is $3 for input, $0.3 cached and $15 for output."
    assert context.startswith(f"ok {name}: work uses a context of 200,000 tokens. It took a prompt of 2")
    assert cache.startswith(f"ok {name}: its cache hits")
    _, routing, tools, follow_up, _ = model.calls
    assert (task_of(routing), {"publish", "delegate"} <= set(tools.tools)) == ("route", True)
    assert [each["role"] for each in follow_up.body["messages"][-2:]] == ["tool", "user"]


@pytest.mark.slow
@pytest.mark.parametrize("provider", sorted(MODELS))
def test_it_passes_with_each_provider(probe, model, provider):
    imitate(model, provider, MODELS[provider])
    findings = probe()
    assert (len(findings), findings[0][:2]) == (4, "ok")
    assert ("cache hits" in findings[3]) == (provider not in {"mistral", "ollama", "vllm"})


@pytest.mark.parametrize("keys", [{}, {"input_usd_per_mtok": 1}])
def test_model_without_both_prices_is_a_warning(probe, model, keys):
    imitate(model, "llama.cpp", **keys)
    assert probe()[1].startswith("warning scripted: its price is not known, so no cap on money holds")


@pytest.mark.parametrize(
    ("provider", "size"), [("ollama", 4096), ("openai-compatible", 4096), ("openai-compatible", 16_384)]
)
def test_prompt_that_is_cut_in_silence_is_found_out(probe, model, provider, size):
    imitate(model, "ollama", provider=provider)
    model.context_tokens = size
    [finding] = probe()
    assert finding.startswith("FAILED")
    assert f"cuts a prompt to {size:,} tokens without saying so. For Ollama, set OLLAMA_CONTEXT_LENGTH" in finding
    model.context_tokens = 65_536
    assert probe()[0].startswith("ok")


def test_ollama_is_asked_for_its_context(probe, model):
    imitate(model, "ollama")
    model.context_tokens = 16_384
    context = probe()[2]
    assert (context.startswith("warning"), "16,384" in context, "OLLAMA_CONTEXT_LENGTH" in context) == (True,) * 3


def test_small_context_that_the_server_states_is_a_warning(probe, model):
    imitate(model, "llama.cpp")
    model.context_tokens = 16_384
    assert probe()[2].startswith("warning scripted: work uses a context of 16,384 tokens.")


@pytest.mark.parametrize(
    ("answer", "said"), [(say("Yes."), "without calling a tool"), (tool("route", action="maybe"), "action: Input")]
)
def test_model_that_cannot_answer_an_eval_fails(probe, model, answer, said):
    imitate(model, "")
    model.script = lambda call: answer
    [finding] = probe()
    assert (finding.startswith("FAILED scripted failed an Eval."), said in finding) == (True, True)


def test_each_roles_model_is_tried(probe, model):
    imitate(model, "", input_usd_per_mtok=0, output_usd_per_mtok=0)
    configure('models.worker.api_key = "a-wrong-key"')
    assert [each.split()[0] for each in probe()] == ["ok", "ok", "FAILED"]
    assert "API key is missing or is refused" in probe()[-1]
