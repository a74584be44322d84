"""Each provider's own way to refuse, through its real client library, comes to the same account."""

import pytest
from pydantic_ai.exceptions import ModelHTTPError

from executor.llm.failures import Fault, ModelFailure, failure_from
from executor.llm.limits import Limits
from superagent.core.tickets.models import Charge
from superagent.demo.standins.exchange import Response
from tests.support.configurations import MODELS, imitate

HOSTED = sorted(MODELS.keys() - {"llama.cpp", "ollama", "vllm"})
TROUBLES = {
    "rate_limit": {Fault.BUSY},
    "overloaded": {Fault.BUSY, Fault.DOWN},
    "no_credit": {Fault.NO_CREDIT},
    "wrong_key": {Fault.WRONG_KEY},
    "no_such_model": {Fault.NO_SUCH_MODEL},
}


@pytest.mark.slow
@pytest.mark.parametrize("provider", HOSTED)
def test_each_trouble_is_told_apart_in_a_sentence_is_tried_once_and_costs_nothing(ask, model, provider):
    imitate(model, provider, MODELS[provider])
    for model.trouble, faults in TROUBLES.items():
        with pytest.raises(ModelFailure) as raised:
            ask()
        assert raised.value.fault in faults, raised.value
        assert "{" not in str(raised.value)
    assert (len(model.requests), Charge.objects.count()) == (len(TROUBLES), 0)


@pytest.mark.parametrize(
    ("status", "body", "fault", "said"),
    [
        (413, "<html><head><title>Too Large</title></head><h1>No.</h1></html>", Fault.TOO_LONG, "413: Too Large"),
        (502, None, Fault.DOWN, "502:"),
        (400, [{"error": {"message": "Unknown name."}}], Fault.REFUSED, "400: Unknown name."),
        (429, {"message": "Request too large for m on tokens per min (TPM): Limit 30000"}, Fault.TOO_LONG, "30000"),
        # A validation error repeats the prompt, whose words must decide nothing.
        (422, {"detail": [{"msg": "Bad.", "input": "credit balance is too low"}]}, Fault.REFUSED, "422: Bad."),
    ],
)
def test_any_body_is_shown_as_words(status, body, fault, said):
    failure = failure_from(ModelHTTPError(status, "m", body), 8000)
    assert (failure.fault, str(failure).rstrip().endswith(said)) == (fault, True)


@pytest.mark.parametrize(
    ("status", "message", "fault", "stated"),
    [
        (400, "ExceededBudget: User=1 over budget.", Fault.NO_CREDIT, {}),
        (400, "You have reached your specified API usage limits.", Fault.NO_CREDIT, {}),
        (403, "Key limit exceeded (total limit).", Fault.NO_CREDIT, {}),
        (400, "Incorrect API key provided: xa***.", Fault.WRONG_KEY, {}),
        (400, "No models loaded. Please load a model.", Fault.NO_SUCH_MODEL, {}),
        (400, "Failed to call a function. Please adjust your prompt.", Fault.DOWN, {}),
        (500, "error parsing tool call: raw='grep insufficient_funds max_tokens=300 > a'", Fault.DOWN, {}),
        (500, "Context size has been exceeded.", Fault.TOO_LONG, {}),
        (400, "This model's maximum prompt length is 131072 but", Fault.TOO_LONG, {"context_tokens": 131_072}),
        (422, "`inputs` tokens + `max_new_tokens` must be <= 32769.", Fault.TOO_LONG, {"context_tokens": 32_769}),
        (
            400,
            "`max_tokens` must be less than or equal to `4096`, the `context_window`",
            Fault.LIMIT,
            {"output_tokens": 4096},
        ),
        (400, "Error code: 400 - max_tokens is too large", Fault.LIMIT, {"output_tokens": 4000}),
    ],
)
def test_other_servers_words(status, message, fault, stated):
    failure = failure_from(ModelHTTPError(status, "m", {"message": message, "code": str(status)}), 8000)
    assert (failure.fault, failure.stated or Limits()) == (fault, Limits(**stated))


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (Response.of({"error": {"code": 402, "message": "Pay up."}}), Fault.NO_CREDIT),
        (Response.of({"error": "Try later."}), Fault.DOWN),
        (Response(200, b"<html>Back soon.</html>", {"Content-Type": "text/html"}), Fault.DOWN),
    ],
)
def test_refusal_with_the_status_200_costs_nothing(ask, model, monkeypatch, reply, fault):
    imitate(model, "")
    monkeypatch.setattr(model, "respond", lambda request: reply)
    with pytest.raises(ModelFailure) as raised:
        ask()
    assert (raised.value.fault, Charge.objects.count()) == (fault, 0)


def test_key_with_an_invisible_character_is_named(ask, model):
    imitate(model, "", api_key=f"{model.api_key}\u200b")
    with pytest.raises(ModelFailure, match="invisible"):
        ask()
