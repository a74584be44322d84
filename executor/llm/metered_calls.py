"""The only way to a model. Every call is reserved in the ledger before it is sent, and fitted to the model's limits."""

import asyncio
import time
from collections.abc import Coroutine, Iterator
from contextlib import AsyncExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import httpx2
from pydantic_ai import ModelResponse
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import AgentRunError, UserError
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings as RequestSettings

from executor.causes import ExecutorCause
from executor.llm import failures, limits
from executor.llm.context_size import context_limit, count_images, output_limit
from executor.llm.failures import Fault, ModelFailure
from executor.llm.limits import Limits
from executor.llm.prices import listing_of
from executor.llm.prompt import Prompt
from executor.llm.providers import connect, ollama
from executor.llm.reservations import Payer, reserve
from executor.models import ModelRecord
from superagent.config import store
from superagent.config.schema import ModelRole, ModelSettings
from superagent.work.lease import Lease
from superagent.work.pause import require_unpaused

T = TypeVar("T")

MOST_ADAPTATIONS = 8  # in one call
FITS_EASILY = 0.7  # of the context
# A refusal for length that names no size teaches nothing below this: the size may have been the least of it.
SMALLEST_GUESSED_CONTEXT = 16_000


@dataclass(frozen=True)
class Connection:
    """A model's client, and what was known of the model when it was made."""

    settings: ModelSettings
    limits: Limits
    model: Model
    http: httpx2.AsyncClient

    @property
    def listed_context(self) -> int | None:
        listed = listing_of(self.settings)
        return self.model.context_window or (listed.context_tokens if listed else None)

    @property
    def context_tokens(self) -> int:
        return context_limit(self.settings, self.limits, self.listed_context)


class Llm:
    """One role's model, for one holder of work. Its event loop runs only during a call, so callers stay synchronous."""

    def __init__(self, role: ModelRole, lease: Lease, payer: Payer, loop: asyncio.Runner) -> None:
        self.role, self.lease, self.payer, self._loop = role, lease, payer, loop
        self.shows_images = True  # until a request with one fails
        self._connection: Connection | None = None
        self._open = AsyncExitStack()

    def ask(self, prompt: Prompt, *, timeout_seconds: float) -> ModelResponse:
        """Ask once, and again after each limit that the provider states. Raises ModelFailure or a ledger's refusal."""
        for _ in range(MOST_ADAPTATIONS):
            connection = self.connect()
            most_output, tokens = self.most_output, prompt.tokens(connection.settings.name).likely
            try:
                return self._send(prompt, timeout_seconds)
            except ModelFailure as failure:
                # Images can fill a proxy's limit on bytes, which says nothing about the context.
                if not self.adapt_to(failure, 0 if count_images(prompt.messages) else tokens):
                    raise
                # Some servers count the room for the answer, and that may have been all that did not fit.
                has_room_now = self.most_output < most_output and tokens < self.context_tokens * FITS_EASILY
                if failure.fault is Fault.TOO_LONG and not has_room_now:
                    raise
        return self._send(prompt, timeout_seconds)

    def adapt_to(self, failure: ModelFailure, prompt_tokens: int) -> bool:
        """Remember what a refusal of so many tokens says of the model. Returns whether that is news."""
        stated = failure.stated
        if failure.fault is Fault.TOO_LONG and not stated and prompt_tokens:
            stated = Limits(context_tokens=min(max(prompt_tokens, SMALLEST_GUESSED_CONTEXT), self.context_tokens))
        return bool(stated and self.learn(stated))

    def learn(self, stated: Limits) -> bool:
        """Remember these limits for the model that was last asked. Returns whether it was asked without them."""
        known = self.connection.limits
        if known.with_stated(stated) == known:
            return False
        record = ModelRecord.of(self.connection.settings)
        limits.remember(record, limits.remembered(record).with_stated(stated))
        self.connect()
        return True

    @property
    def settings(self) -> ModelSettings:
        if not (settings := store.current().models.for_role(self.role)):
            raise ModelFailure(Fault.REFUSED, ExecutorCause.NO_MODEL())
        return settings

    @property
    def connection(self) -> Connection:
        """The connection to the model that was last asked."""
        return self._connection or self.connect()

    @property
    def context_tokens(self) -> int:
        return self.connection.context_tokens

    @property
    def most_output(self) -> int:
        return output_limit(self.role, self.connection.settings, self.connection.limits, self.context_tokens)

    def close(self) -> None:
        self._connection = None
        self._loop.run(self._open.aclose())

    def connect(self) -> Connection:
        """Returns a connection to the model that is configured now, with all that is known of it now."""
        settings = self.settings
        known = limits.remembered(ModelRecord.of(settings))
        if not self._connection or (self._connection.settings, self._connection.limits) != (settings, known):
            self.close()
            http = connect.http_client()
            self._open.push_async_callback(http.aclose)
            try:
                model = connect.connect(settings, known, http)
            except connect.Unusable as error:
                raise ModelFailure(Fault.WRONG_KEY, str(error)) from error
            model = self._loop.run(self._open.enter_async_context(model))
            self._connection = Connection(settings, known, model, http)
        return self._connection

    def _send(self, prompt: Prompt, seconds: float) -> ModelResponse:
        self.lease.check()
        require_unpaused(self.lease)
        if self._would_be_cut(prompt):
            self._ask_for_context()
            self._require_uncut(prompt)
        connection, began = self.connection, time.monotonic()
        settings, known = connection.settings, connection.limits
        wanted = min(prompt.most_output or self.most_output, self.most_output)
        reservation = reserve(settings, self.payer, prompt.tokens(settings.name).most, wanted)
        request = RequestSettings(max_tokens=reservation.most_output, max_retries=0, timeout=seconds)
        if prompt.tools and known.takes_cache_marks:
            request["cache"] = True  # only a conversation comes again, and writing to a cache can cost extra
        messages, parameters = prompt.fitted_to(known), prompt.parameters(known)
        call = model_request(connection.model, messages, model_settings=request, model_request_parameters=parameters)
        try:
            response = self._loop.run(self._while_held(call, seconds))
        except TimeoutError:
            raise failures.late(seconds) from None
        except (AgentRunError, UserError, TypeError, ValueError) as error:  # the last two, for a reply out of format
            if failures.was_turned_away(error, time.monotonic() - began):
                reservation.cancel()
            raise failures.failure_from(error, reservation.most_output) from error
        if response.usage.input_tokens and not response.usage.unmeasured_requests:
            reservation.settle(response.usage)
        if response.finish_reason == "length" and reservation.shortened_by:
            raise reservation.shortened_by
        self._ask_for_context()
        self._require_uncut(prompt)
        return prompt.noted_in(response, settings.name)

    def _ask_for_context(self) -> None:
        """Ollama tells its context only while the model is loaded, and may have been restarted with another."""
        connection = self.connection
        if connection.settings.provider == "ollama":
            asking = ollama.loaded_context(connection.http, connection.model.base_url or "", connection.settings.name)
            if (size := self._loop.run(asking)) is not None:
                self.learn(Limits(context_tokens=size or None, cuts_in_silence=True))

    def _would_be_cut(self, prompt: Prompt) -> bool:
        known, name = self.connection.limits, self.connection.settings.name
        return bool(
            known.cuts_in_silence and known.context_tokens and prompt.tokens(name).likely > known.context_tokens
        )

    def _require_uncut(self, prompt: Prompt) -> None:
        if self._would_be_cut(prompt):
            detail = ExecutorCause.CUT_IN_SILENCE(tokens=f"{self.connection.limits.context_tokens:,}")
            raise ModelFailure(Fault.TOO_LONG, detail, stated=Limits())

    async def _while_held(self, call: Coroutine[Any, Any, T], seconds: float) -> T:
        task = asyncio.create_task(call)
        try:
            async with asyncio.timeout(seconds):
                while not (await asyncio.wait([task], timeout=0.25))[0]:
                    self.lease.check()
            return task.result()
        finally:
            task.cancel()
            await asyncio.wait([task])


@contextmanager
def open_llm(role: ModelRole, lease: Lease, payer: Payer) -> Iterator[Llm]:
    with asyncio.Runner() as loop, closing(Llm(role, lease, payer, loop)) as llm:
        yield llm
