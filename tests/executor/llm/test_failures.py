"""Each provider's own way to refuse, through its real client library, comes to the same account."""

import pytest
from pydantic_ai.exceptions import ModelHTTPError

from executor.llm.failures import Fault, ModelFailure, failure_from
from superagent.core.tickets.models import Charge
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
        (413, "<html><head><title>x</title></head><h1>Too Large</h1></html>", Fault.TOO_LONG, "413: Too Large"),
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
