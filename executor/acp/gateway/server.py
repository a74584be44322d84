"""The gateway's server. It admits each call, reserves its worst case, passes it on with the key, and settles it."""

import asyncio
import json
import re
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from functools import partial

import httpx2
from pydantic_ai.exceptions import ModelHTTPError

from executor.acp.event_loop import TurnIsOver, TurnLoop
from executor.acp.failures import AgentFailure
from executor.acp.gateway.fit_request import fitted
from executor.acp.gateway.http import HttpExchange, Refusal, Request
from executor.acp.gateway.rewrite_request import ModelCall, admit
from executor.acp.gateway.token_counts import TokenCounts
from executor.acp.gateway.upstream import upstream_of
from executor.acp.gateway.usage_meter import UsageMeter
from executor.acp.program.launch import ModelOffer
from executor.causes import ExecutorCause
from executor.llm import failures, outages, reservations, retry
from executor.llm.failures import Fault, ModelFailure
from executor.llm.metered_calls import MOST_ADAPTATIONS, Llm
from executor.llm.providers.transport import Transport
from executor.llm.reservations import Reservation
from superagent.config.causes import Cause
from superagent.config.redaction import redact, redact_within
from superagent.core.tickets import spend_caps
from superagent.core.tickets.speech.wording import AgentFault
from superagent.work.pause import require_unpaused

CONNECT_SECONDS = 30
AN_ERROR = re.compile(rb'"error"\s*:\s*["{]|"type"\s*:\s*"error"')
UNUSED = (
    "No call of its came through the gateway. It must take the model's address and key from OPENAI_BASE_URL and "
    "OPENAI_API_KEY, or from ANTHROPIC_BASE_URL and ANTHROPIC_API_KEY."
)


class Gateway:
    """Serves the model that was configured when the turn began. `before_call` may hold a call, or raise Refusal."""

    def __init__(self, llm: Llm, loop: TurnLoop, token: str, before_call: Callable[[], Awaitable[None]]) -> None:
        self._llm, self._loop, self._token, self._before_call = llm, loop, token, before_call
        self._upstream = upstream = upstream_of(llm)
        self._client = httpx2.AsyncClient(
            base_url=upstream.base_url,
            headers=dict(upstream.headers),
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            transport=Transport(limits=httpx2.Limits(max_keepalive_connections=0)),  # so that nothing is left to close
        )
        self.most_calls: int | None = None  # a limit for runs to which no Ticket's cap applies
        self.amend: Callable[[ModelCall], ModelCall] = lambda call: call  # runs in the turn, so it may use the database
        self.under_way = 0
        self.answered = 0
        self.failure: ModelFailure | None = None  # of the latest call that was passed on
        self.refusal = ""  # why the latest call was not passed on
        self.unreserved: tuple[int, int] | None = None  # the tokens in and out for which the day's cap had no room
        self._counts = TokenCounts()

    def offer(self, url: str) -> ModelOffer:
        upstream, settings = self._upstream, self._upstream.settings
        sizes = (upstream.context_tokens, upstream.most_output)
        return ModelOffer(url, self._token, upstream.wires[0].name, settings.provider, settings.name, *sizes)

    def require_use(self) -> None:
        if not self.answered:
            why = f"The gateway refused its call: {self.refusal}" if self.refusal else UNUSED
            raise AgentFailure(AgentFault.NO_MODEL, why)

    async def handle(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        exchange = HttpExchange(reader, writer)
        try:
            call = self._admit(await exchange.request())
        except Refusal as refusal:
            self.refusal = str(refusal)
            return await exchange.refuse(refusal)
        self.refusal = ""
        # An answer that nobody waits for is not worth paying for.
        tasks = [asyncio.create_task(self._answer(call, exchange)), asyncio.create_task(exchange.hung_up())]
        try:
            for task in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                task.result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def _admit(self, request: Request) -> ModelCall:
        upstream, headers = self._upstream, request.headers
        keys = (headers.get("x-api-key", ""), headers.get("authorization", "").removeprefix("Bearer "))
        if not any(secrets.compare_digest(key.encode(), self._token.encode()) for key in keys):
            raise Refusal(401, "The API key must be the one in the agent's environment.")
        for wire in upstream.wires:
            if (request.method, request.path) == ("POST", wire.path):
                return admit(wire, request, upstream)
        raise Refusal(404, f"It serves only POST {' and '.join(wire.path for wire in upstream.wires)}.")

    async def _answer(self, call: ModelCall, exchange: HttpExchange) -> None:
        try:
            await self._before_call()
            if self.most_calls is not None and self.answered + self.under_way >= self.most_calls:
                raise Refusal(402, f"This run may call the model only {self.most_calls} times.")
            await self._ask(call, exchange)
        except Refusal as refusal:
            await exchange.refuse(refusal)
        except TurnIsOver as reason:
            await exchange.refuse(Refusal(402, str(reason)))

    async def _ask(self, call: ModelCall, exchange: HttpExchange) -> None:
        """Pass the call on with the built-in worker's retries, since an agent may have none, or no end to them."""
        self.under_way += 1
        try:
            call = await self._loop.in_turn(partial(self._outgoing, call))
            waits, adaptations = list(retry.RETRY_SECONDS), iter(range(MOST_ADAPTATIONS))
            while True:
                try:
                    return await self._pass_on(call, exchange)
                except ModelFailure as failure:
                    if failure.fault is Fault.LIMIT and next(adaptations, None) is not None:
                        continue
                    if (seconds := retry.pause_after(failure, waits)) is None:
                        raise
                    await asyncio.sleep(seconds)
        finally:
            self.under_way -= 1

    def _outgoing(self, call: ModelCall) -> ModelCall:
        """Redact each text of the request. In the JSON itself a secret may be escaped, or a mask break the syntax."""
        call = self.amend(call)
        body = redact_within(json.loads(call.body)) | {"model": self._upstream.settings.name}
        return replace(call, body=json.dumps(body, ensure_ascii=False, separators=(",", ":")))

    async def _pass_on(self, call: ModelCall, exchange: HttpExchange) -> None:
        """Raises ModelFailure if the agent has had nothing of the reply, and could do nothing about the failure."""
        reservation, body = await self._loop.in_turn(partial(self._reserve, call))
        meter, seconds = UsageMeter(call.wire), self._upstream.settings.timeout_seconds
        settle = partial(self._settle, call, reservation, meter)
        try:
            sent = self._client.stream("POST", call.wire.endpoint, headers=call.headers, content=body)
            async with asyncio.timeout(seconds), sent as reply:
                if reply.is_success and reply.headers.get("content-type", "").startswith("text/event-stream"):
                    await self._stream(reply, meter, settle, exchange)
                    return
                await reply.aread()
        except (httpx2.HTTPError, TimeoutError) as error:
            if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
                await self._loop.in_turn(reservation.cancel)
            lost = ModelFailure(Fault.DOWN, Cause(ExecutorCause.MODEL_FAILED(), Cause(error) or type(error).__name__))
            self.failure = failures.late(seconds) if isinstance(error, TimeoutError) else lost
            if exchange.has_begun:
                return
            raise self.failure from error
        if reply.is_success:
            meter.read_whole(reply.content)
            await settle()
            await exchange.reply(reply.status_code, await self._screened(reply.content))
        else:
            await self._handle_error(reply, call, reservation, body, exchange)

    def _reserve(self, call: ModelCall) -> tuple[Reservation, str]:
        """Returns the call's reservation, and its body as that and the model's limits allow it."""
        require_unpaused(self._llm.lease)
        tokens, wanted = self._counts.of(call).most, min(call.most_output, self._llm.most_output)
        try:
            reservation = reservations.reserve(
                self._upstream.settings, self._llm.payer, tokens, wanted, long_cache='"ttl":"1h"' in call.body
            )
        except spend_caps.DailyCapReached:
            self.unreserved = tokens, wanted
            raise
        return reservation, self._fitted(call, reservation)

    def _fitted(self, call: ModelCall, reservation: Reservation) -> str:
        return fitted(call, self._upstream, self._llm.connection.limits, reservation.most_output)

    async def _stream(
        self, reply: httpx2.Response, meter: UsageMeter, settle: Callable[[], Awaitable[None]], exchange: HttpExchange
    ) -> None:
        await exchange.begin(reply.status_code, "text/event-stream")
        is_settled = False
        async for chunk in _whole_lines(reply):
            meter.read_stream(chunk)
            if meter.is_complete and not is_settled:  # before the end, on which the agent may hang up or report
                await settle()
                is_settled = True
            await exchange.write(await self._screened(chunk))
        if not is_settled:
            meter.end_stream()
            if not meter.is_complete:
                raise httpx2.ReadError("The answer ended before it was complete.")
            await settle()
        await exchange.end()

    async def _screened(self, data: bytes) -> bytes:
        """Redact an error, which can come with the status 200 or in the middle of a stream, and may quote the key."""
        if not AN_ERROR.search(data):
            return data
        return (await self._loop.in_turn(partial(redact, data.decode(errors="replace")))).encode()

    async def _settle(self, call: ModelCall, reservation: Reservation, meter: UsageMeter) -> None:
        """Count the answer and charge its real cost. Without the provider's count, the worst case stays charged."""
        self.answered, self.failure = self.answered + 1, None
        if usage := meter.usage:
            self._counts.note(call, usage)
            await self._loop.in_turn(partial(reservation.settle, usage))
        await self._loop.in_turn(partial(outages.note_answer, self._llm))

    async def _handle_error(
        self, reply: httpx2.Response, call: ModelCall, reservation: Reservation, body: str, exchange: HttpExchange
    ) -> None:
        """Raise what the host deals with. The rest goes to the agent, which may know a remedy: a shorter history."""

        def account() -> tuple[str, ModelFailure, bool]:
            reservation.cancel()
            words = redact(reply.text)  # some providers quote the key that they refuse
            error = ModelHTTPError(reply.status_code, self._upstream.settings.name, words, headers=reply.headers)
            failure = failures.failure_from(error, reservation.most_output)
            self._llm.adapt_to(failure, self._counts.of(call).likely)
            has_changed = self._llm.most_output < reservation.most_output or self._fitted(call, reservation) != body
            return words, failure, failure.fault is Fault.LIMIT and has_changed

        words, failure, has_adapted = await self._loop.in_turn(account)
        if failure.may_be_outage or has_adapted:
            raise failure
        self.failure = failure
        await exchange.reply(reply.status_code if reply.is_error else 502, words.encode())


async def _whole_lines(reply: httpx2.Response) -> AsyncIterator[bytes]:
    rest = b""
    async for chunk in reply.aiter_bytes():
        lines, end, rest = (rest + chunk).rpartition(b"\n")
        if end:
            yield lines + end
    if rest:
        yield rest
