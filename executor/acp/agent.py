"""A running agent, as the turn sees it: plain calls, each of which serves the gateway and the tools while it waits."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar, cast

import acp
from acp import RequestError, schema
from acp.client import ClientSideConnection
from pydantic import ValidationError
from pydantic_ai import ModelMessage, ToolCallPart

from executor.acp.event_loop import TurnLoop, open_turn_loop
from executor.acp.failures import AgentFailure
from executor.acp.gateway.http import Refusal
from executor.acp.gateway.server import Gateway
from executor.acp.hang_detection import Activity
from executor.acp.program.launch import Program
from executor.acp.program.process import AgentProcess
from executor.acp.protocol import mcp_server
from executor.acp.protocol.client import Client, Transport, Update, blocks_of
from executor.acp.protocol.json_rpc import RpcStream
from executor.acp.protocol.mcp_server import McpServer
from executor.llm.context_size import NO_IMAGE
from executor.llm.failures import ModelFailure
from executor.llm.metered_calls import Llm
from executor.sandbox.session import Sandbox, SandboxDied
from executor.tools.tool import Result
from superagent.config.fields import describe_errors
from superagent.core.ports.model_outage import ModelUnavailable
from superagent.core.tickets.speech.wording import AgentFault
from superagent.core.tickets.spend_caps import DailyCapReached, TicketCapReached
from superagent.work.lease import Lease
from superagent.work.pause import Paused

T = TypeVar("T")
Listener = Callable[[Update], None]

HOST_PORTS = 3  # listeners in the sandbox on which the host accepts: for the protocol, the tools and the model
START_SECONDS = 60  # for each of the agent's answers until it has a session
CANCEL_SECONDS = 10
LEAVE_SECONDS = 3
PATIENCE_SECONDS = 50  # many agents give a tool call up after a minute, which `publish` can outlast
AT_ONCE = 8  # model calls, and connections to the tools
# After these errors the agent is still well, and is given a moment to save its conversation.
_HOST_ERRORS = (TicketCapReached, DailyCapReached, ModelFailure, ModelUnavailable, Paused)


class Agent:
    def __init__(self, sandbox: Sandbox, llm: Llm, loop: TurnLoop, tools: McpServer, hear: Listener) -> None:
        self._sandbox, self._loop, self._tools, self._listener = sandbox, loop, tools, hear
        self._token = secrets.token_hex(16)
        self._process = AgentProcess(sandbox, self._token)
        self.gateway = Gateway(llm, loop, self._token, self._before_model_call)
        self._activity = Activity(self.gateway)
        self._connected: tuple[Transport, ClientSideConnection] | None = None
        self._capabilities = schema.AgentCapabilities()
        self._prompt: asyncio.Task[object] | None = None
        self._has_news: Callable[[], bool] = bool
        self._was_cancelled = self.is_over = False
        self.session = ""
        self.late: list[Result] = []  # results that the agent may not have waited for, until the turn has told them
        self._llm = llm

    def start(self, program: Program) -> None:
        protocol, tools, model = self._sandbox.host_ports
        served = McpServer(self._tools.tools, self._perform, before=self._activity.await_announcement)
        self._loop.serve(protocol, self._handle, at_once=1)
        self._loop.serve(tools, partial(served.handle, self._loop, self._token), at_once=AT_ONCE)
        self._loop.serve(model, self.gateway.handle, at_once=AT_ONCE)
        offer = self.gateway.offer(f"http://127.0.0.1:{model.getsockname()[1]}")
        self._process.start(program.launch(offer, self._sandbox.layout), protocol)
        if not self._wait(self._has_connected, START_SECONDS):
            raise self._process.failure(AgentFault.NOT_STARTED, "Its relay never reached the host.")
        hello = self._ask("initialize", self._connection.initialize(acp.PROTOCOL_VERSION))
        if hello.protocol_version != acp.PROTOCOL_VERSION:
            versions = f"It speaks version {hello.protocol_version}, and Superagent {acp.PROTOCOL_VERSION}."
            raise self._process.failure(AgentFault.WRONG_VERSION, versions)
        self._capabilities = hello.agent_capabilities or self._capabilities

    def open_session(self) -> None:
        opening = self._connection.new_session(cwd=str(self._sandbox.layout.clone), mcp_servers=[self._server])
        self.session = self._ask("session/new", opening).session_id

    def resume(self, session: str) -> bool:
        """Take up an earlier session, and return whether the agent could."""
        can, call = self._capabilities.session_capabilities, self._connection
        if not (can and can.resume) and not self._capabilities.load_session:
            return False
        again = call.resume_session if can and can.resume else call.load_session
        asking = again(session_id=session, cwd=str(self._sandbox.layout.clone), mcp_servers=[self._server])
        if isinstance(self._outcome("a request to resume", asking), RequestError):
            return False
        self.session = session
        return True

    def prompt(self, messages: Sequence[ModelMessage], *, unless: Callable[[], bool]) -> bool:
        """Run until the agent falls silent or a tool ends the turn. Returns whether `unless` cut the prompt short."""
        blocks = blocks_of(messages, with_images=self._sees_images)
        self._activity.begin()
        self._has_news, self._was_cancelled = lambda: bool(self.late) or unless(), False
        self._prompt = task = self._loop.start(_caught(self._connection.prompt(self.session, blocks)))
        self._loop.wait(lambda: task.done() or self.is_over or bool(self._activity.why_stuck))
        if self.is_over:
            return False
        if not task.done():
            raise self._process.failure(AgentFault.HUNG, self._activity.why_stuck)
        outcome = self._checked(task.result())
        if self._was_cancelled or self.late:  # the gateway stood still meanwhile, so the agent may have given up
            return True
        if self.gateway.failure:
            raise self.gateway.failure
        if isinstance(outcome, RequestError):
            raise self._refused("session/prompt", outcome)
        return False

    def leave(self) -> None:
        """Let the agent take in the last result, as its next call of the model shows, and then save what it has."""
        self.is_over = True
        if not (task := self._prompt):
            return
        with suppress(AgentFailure, SandboxDied, *_HOST_ERRORS):
            if not self._wait(task.done, LEAVE_SECONDS):
                self._loop.start(self._cancel())
                self._wait(task.done, LEAVE_SECONDS)
            if (can := self._capabilities.session_capabilities) and can.close:
                self._wait(self._loop.start(_caught(self._connection.close_session(self.session))).done, LEAVE_SECONDS)

    @property
    def _connection(self) -> ClientSideConnection:
        assert self._connected
        return self._connected[1]

    @property
    def _sees_images(self) -> bool:
        can = self._capabilities.prompt_capabilities
        return bool(can and can.image and self._llm.connection.limits.sees_images)

    @property
    def _server(self) -> schema.McpServerStdio:
        """Our tools' server, reached over standard input and output, which every agent must support."""
        program, *arguments = self._process.relay_to(self._sandbox.host_ports[1])
        return schema.McpServerStdio(name=mcp_server.NAME, command=program, args=arguments, env=[])

    def _has_connected(self) -> bool:
        if not self._connected:
            self._process.check()
        return bool(self._connected)

    def _wait(self, until: Callable[[], bool], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        self._loop.wait(lambda: until() or time.monotonic() > deadline)
        return until()

    def _ask(self, name: str, request: Awaitable[T]) -> T:
        if isinstance(outcome := self._outcome(name, request), RequestError):
            raise self._refused(name, outcome)
        return cast("T", outcome)

    def _outcome(self, name: str, request: Awaitable[object]) -> object:
        task = self._loop.start(_caught(request))
        if not self._wait(task.done, START_SECONDS):
            advice = "Check that the command starts it in its mode for the Agent Client Protocol."
            raise self._process.failure(
                AgentFault.HUNG, f"It did not answer {name} within {START_SECONDS:g} s. {advice}"
            )
        return self._checked(task.result())

    def _checked(self, outcome: object) -> object:
        assert self._connected
        wrong = AgentFault.GARBAGE
        if garbage := self._connected[0].garbage:
            raise self._process.failure(wrong, f"Only the protocol may go to its standard output. It wrote: {garbage}")
        if isinstance(outcome, ValidationError):
            raise self._process.failure(wrong, f"Its answer could not be read: {describe_errors(outcome)}")
        if isinstance(outcome, OSError):
            self._process.check(LEAVE_SECONDS)
            raise self._process.failure(wrong, "Its connection broke, though it still runs.")
        return outcome

    def _refused(self, name: str, error: RequestError) -> AgentFailure:
        words = " ".join(str(each) for each in (error, error.data) if each)
        hint = self.gateway.refusal and f"\nThe gateway had refused its last call of the model: {self.gateway.refusal}"
        return self._process.failure(AgentFault.GAVE_UP, f"It answered {name} with: {words}{hint}")

    def _perform(self, call: ToolCallPart) -> Result:
        if self.is_over:
            return Result("Not run: your run has ended.")
        self._activity.count_call()
        started, result = time.monotonic(), self._tools.perform(call)
        if result.images and not self._sees_images:
            result = replace(result, text=f"{result.text}\n{NO_IMAGE}", images=())
        if time.monotonic() - started > PATIENCE_SECONDS:
            self.late.append(result)
        self.is_over = result.ends_turn
        return result

    async def _handle(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        lines = RpcStream(reader, writer)
        if self._connected or not await lines.opens_with(self._token):
            return
        transport = Transport(lines, self._hear)
        async with ClientSideConnection(cast("acp.Client", Client()), transport) as connection:
            self._connected = transport, connection
            await self._loop.in_turn(bool)  # wakes the waiting turn
            await transport.closed.wait()

    async def _hear(self, update: Update) -> None:
        if self._prompt:  # updates before the first prompt only replay a loaded conversation
            self._activity.see(update)
            await self._loop.in_turn(partial(self._listener, update))

    async def _before_model_call(self) -> None:
        """Cancel the prompt between two steps if there is news: that loses nothing, and ACP cannot add to a prompt."""
        task = self._prompt
        if task and not task.done() and (self.is_over or await self._is_time_to_interrupt()):
            await self._cancel()
            if (await asyncio.wait([task], timeout=CANCEL_SECONDS))[0]:
                raise Refusal(400, "The prompt was cancelled.")
        if self.is_over:
            raise Refusal(402, "The run has ended.")

    async def _is_time_to_interrupt(self) -> bool:
        if self._was_cancelled or not self._activity.has_stepped or not await self._loop.in_turn(self._has_news):
            return False
        return await self._activity.comes_to_rest()

    async def _cancel(self) -> None:
        if not self._was_cancelled:
            self._was_cancelled = True
            await _caught(self._connection.cancel(self.session))


async def _caught(request: Awaitable[object]) -> object:
    try:
        return await request
    except (RequestError, ValidationError, OSError) as error:
        return error


@contextmanager
def open_agent(
    sandbox: Sandbox, program: Program, llm: Llm, lease: Lease, tools: McpServer, hear: Listener
) -> Iterator[Agent]:
    """Start the agent, and let it save its conversation when the block ends. Its process ends with the sandbox."""
    with open_turn_loop(lease) as loop:
        agent = Agent(sandbox, llm, loop, tools, hear)
        agent.start(program)
        try:
            yield agent
        except _HOST_ERRORS:
            agent.leave()
            raise
        agent.leave()
