"""Getting an answer from a provider that may stumble, or be down."""

from pydantic_ai import ModelRequest, ModelResponse

from executor.causes import ExecutorCause
from executor.llm.metered_calls import Llm, ModelFailure, Prompt, open_llm
from superagent.config.causes import Cause
from superagent.core.ports.failures import RetryLater
from superagent.core.tickets.spend_caps import Share
from superagent.work.lease import Lease

CALL_SECONDS = 600
RETRY_SECONDS = (1, 4, 16)
LONGEST_RETRY_SECONDS = 120
PROBE_SECONDS = 30

_PROBE = Prompt("Answer with one word.", [ModelRequest.user_text_prompt("Are you there?")], most_output=16)


def ask(llm: Llm, prompt: Prompt, lease: Lease) -> ModelResponse:
    """Ask with retries. Raises RetryLater if the provider fails everyone, ModelFailure if only this prompt fails."""
    waits = iter(RETRY_SECONDS)
    while True:
        try:
            return llm.ask(prompt, timeout_seconds=CALL_SECONDS)
        except ModelFailure as failure:
            if not failure.transient:
                raise
            if (seconds := next(waits, None)) is None:
                require_provider(lease)
                raise
            lease.sleep(pause_after(failure, seconds))


def pause_after(failure: ModelFailure, seconds: float) -> float:
    return min(max(seconds, failure.retry_after or 0), LONGEST_RETRY_SECONDS)


def require_end_of_outage(lease: Lease) -> None:
    """After an outage, raise RetryLater until the provider answers again. Finding out costs the Ticket no step."""
    if lease.work.error.has(ExecutorCause.PROVIDER_DOWN):
        require_provider(lease)


def require_provider(lease: Lease) -> None:
    """Raises RetryLater if the provider fails even a tiny request."""
    with open_llm("worker", lease, share=Share.ALL) as llm:
        try:
            llm.ask(_PROBE, timeout_seconds=PROBE_SECONDS)
        except ModelFailure as failure:
            if failure.transient:
                raise RetryLater(Cause(ExecutorCause.PROVIDER_DOWN(), failure), failure.retry_after) from failure
