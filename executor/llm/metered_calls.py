"""The only way to a model. Every call is reserved in the ledger before it is sent, and settled afterwards."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack, closing, contextmanager
from dataclasses import dataclass

from pydantic_ai import ModelMessage, ModelResponse, exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import AgentRunError, ModelHTTPError, ModelRequestRejectedError, UserError
from pydantic_ai.messages import InstructionPart
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings as RequestSettings
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.usage import RequestUsage

from executor.causes import ExecutorCause
from executor.llm import providers
from executor.llm.context_size import (
    context_limit,
    output_limit,
    size_of,
)
from executor.llm.prices import cost_of
from superagent.config import store
from superagent.config.causes import Cause
from superagent.config.schema import ModelRole, ModelSettings
from superagent.config.text import shorten, storable
from superagent.core.ports.budget import Budget
from superagent.core.tickets import spend_caps
from superagent.core.tickets.models import Charge
from superagent.work.lease import Lease

# Prose and code take about four bytes a token, and Chinese about three.
FEWEST_BYTES_PER_TOKEN = 2


class ModelFailure(Exception):
    """The call gave no answer. `transient` says whether the same call may work later."""

    def __init__(self, reason: str, *, transient: bool = False, retry_after: float | None = None) -> None:
        super().__init__(Cause(reason).cleaned(lambda words: shorten(storable(words), 460)))
        self.transient = transient
        self.retry_after = retry_after


class PromptTooLong(ModelFailure):
    """The prompt does not fit the model's context."""


@dataclass(frozen=True)
class Prompt:
    instructions: str
    messages: Sequence[ModelMessage]
    tools: Sequence[ToolDefinition] = ()
    answer_with: ToolDefinition | None = None
    most_output: int | None = None  # in tokens, if fewer than the role's limit will do

    @property
    def parameters(self) -> ModelRequestParameters:
        return ModelRequestParameters(
            instruction_parts=[InstructionPart(content=self.instructions)],
            function_tools=list(self.tools),
            output_mode="tool" if self.answer_with else "text",
            output_tools=[self.answer_with] if self.answer_with else [],
            allow_text_output=self.answer_with is None,
        )

    @property
    def size(self) -> int:
        """The prompt's size in bytes of text."""
        return len(f"{self.instructions}{self.tools}{self.answer_with}".encode()) + size_of(self.messages)


class Llm:
    """One role's model, for one holder of work. Its event loop runs only during a call, so callers stay synchronous."""

    def __init__(
        self, role: ModelRole, lease: Lease, ticket_id: int | None, share: spend_caps.Share, loop: asyncio.Runner
    ) -> None:
        self._role, self._lease, self._ticket_id, self._share, self._loop = role, lease, ticket_id, share, loop
        self._connected: tuple[ModelSettings, Model] | None = None
        self._open = AsyncExitStack()

    def ask(self, prompt: Prompt, *, timeout_seconds: float, budget: Budget | None = None) -> ModelResponse:
        """Send one request, without retries. Raises ModelFailure, Interrupted, or one of the ledger's refusals."""
        self._lease.check()
        settings, model = self.connect()
        most_output = prompt.most_output or self.most_output
        charge = self.reserve(settings, prompt.size, most_output, budget)
        request = RequestSettings(max_tokens=most_output, max_retries=0, timeout=timeout_seconds)
        if settings.provider == "anthropic" and self._role == "worker":
            request["cache"] = True  # Other providers cache a repeated prefix unasked.
        try:
            response = self._loop.run(self._request(model, prompt, request, timeout_seconds))
        except TimeoutError:
            late = ExecutorCause.MODEL_LATE(seconds=f"{timeout_seconds:g}")
            raise ModelFailure(late, transient=True) from None
        except (AgentRunError, UserError) as error:
            if _was_not_billed(error):
                spend_caps.settle(charge, spend_caps.Cost(), budget)
            raise failure_from(error) from error
        if not response.usage.unmeasured_requests:
            spend_caps.settle(charge, cost_of(response.usage, settings), budget)
        return response

    def reserve(self, settings: ModelSettings, size: int, most_output: int, budget: Budget | None = None) -> Charge:
        """Reserve the worst-case cost of a request of `size` bytes of text in the ledger."""
        worst = _worst(settings, size, most_output)
        return spend_caps.reserve(
            worst, model=settings.name, ticket_id=self._ticket_id, share=self._share, budget=budget
        )

    def require_room_today(self, size: int, most_output: int) -> None:
        """Raises DailyCapReached if such a request would be refused now."""
        spend_caps.require_room_today(_worst(self.connect()[0], size, most_output), self._share)

    @property
    def most_output(self) -> int:
        return output_limit(self._role, self.context_tokens)

    @property
    def context_tokens(self) -> int:
        """The context size of the model that was last asked."""
        settings, model = self._connected or self.connect()
        return context_limit(settings.context_tokens, model.context_window)

    def close(self) -> None:
        self._connected = None
        self._loop.run(self._open.aclose())

    def connect(self) -> tuple[ModelSettings, Model]:
        settings = store.current().models.for_role(self._role)
        if settings is None:
            raise ModelFailure(ExecutorCause.NO_MODEL())
        if not self._connected or self._connected[0] != settings:
            self.close()
            http = providers.http_client()
            self._open.push_async_callback(http.aclose)
            try:
                model = providers.connect(settings, http)
            except providers.Unusable as error:
                raise ModelFailure(str(error)) from error
            self._connected = settings, self._loop.run(self._open.enter_async_context(model))
        return self._connected

    async def _request(self, model: Model, prompt: Prompt, request: RequestSettings, seconds: float) -> ModelResponse:
        call = asyncio.create_task(
            model_request(model, prompt.messages, model_settings=request, model_request_parameters=prompt.parameters)
        )
        try:
            async with asyncio.timeout(seconds):
                while not (await asyncio.wait([call], timeout=0.25))[0]:
                    self._lease.check()
            return call.result()
        finally:
            call.cancel()
            await asyncio.wait([call])


@contextmanager
def open_llm(role: ModelRole, lease: Lease, ticket_id: int | None = None, *, share: spend_caps.Share) -> Iterator[Llm]:
    with asyncio.Runner() as loop, closing(Llm(role, lease, ticket_id, share, loop)) as llm:
        yield llm


def _worst(settings: ModelSettings, size: int, most_output: int) -> spend_caps.Cost:
    return cost_of(RequestUsage(input_tokens=size // FEWEST_BYTES_PER_TOKEN, output_tokens=most_output), settings)


def _was_not_billed(error: Exception) -> bool:
    """Whether the provider turned the call away. A call that timed out or was answered badly may have been billed."""
    turned_away = ModelHTTPError | exceptions.ModelConnectionError | ModelRequestRejectedError | UserError
    return isinstance(error, turned_away) and not isinstance(error, exceptions.ModelTimeoutError)


def failure_from(error: Exception) -> ModelFailure:
    if isinstance(error, exceptions.ModelContextWindowExceededError):
        return PromptTooLong(Cause(ExecutorCause.CONTEXT_FULL(), error))
    if isinstance(error, ModelHTTPError):
        transient = error.status_code in {408, 429} or error.status_code >= 500
        reason = ExecutorCause.MODEL_REFUSED(status=error.status_code, body=error.body)
        return ModelFailure(reason, transient=transient, retry_after=error.retry_after)
    permanent = isinstance(error, ModelRequestRejectedError | UserError)
    return ModelFailure(Cause(ExecutorCause.MODEL_FAILED(), error), transient=not permanent)
