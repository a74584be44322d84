"""A running agent, as the turn sees it: plain calls, each of which serves the gateway and the tools while it waits."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar, cast

import acp
from acp import RequestError, schema
from acp.client import ClientSideConnection
from pydantic import ValidationError
from pydantic_ai import ModelMessage, ToolCallPart

from executor.acp.activity import Activity
from executor.acp.event_loop import Desk, open_desk
from executor.acp.failures import AgentFailure
from executor.acp.gateway.http import Refusal
from executor.acp.gateway.server import Gateway
from executor.acp.program.launch import Program
from executor.acp.program.process import Process
from executor.acp.protocol import mcp_server
from executor.acp.protocol.client import Client, Link, Update, blocks_of
from executor.acp.protocol.json_rpc import Lines
from executor.acp.protocol.mcp_server import Toolbox
from executor.llm.metered_calls import Llm, ModelFailure
from executor.sandbox.session import Died, Sandbox
from executor.tools.tool import Result
from superagent.config.fields import describe_errors
from superagent.core.tickets.turn.spend import DailyCapReached, TicketCapReached
from superagent.work.lease import Lease

T = TypeVar("T")

DOORS = 3  # for the protocol, the tools and the model
START_SECONDS = 60  # for each answer until it has a session
CANCEL_SECONDS = 10
LEAVE_SECONDS = 3
AT_ONCE = 8  # model calls, and connections to the tools
# After these the agent is still well, and is given a moment to save its conversation.
_NOT_ITS_FAULT = (TicketCapReached, DailyCapReached, ModelFailure)


class Agent:
    def __init__(self, sandbox: Sandbox, llm: Llm, desk: Desk, tools: Toolbox, hear: Callable[[Update], None]) -> None:
        self._sandbox, self._desk, self._tools, self._listener = sandbox, desk, tools, hear
        self._token = secrets.token_hex(16)
        self._process = Process(sandbox, self._token)
        self.gateway = Gateway(llm, desk, self._token, self._clear)
        self._activity = Activity(self.gateway)
        self._connected: tuple[Link, ClientSideConnection] | None = None
        self._capabilities = schema.AgentCapabilities()
        self._prompt: asyncio.Task[object] | None = None
        self._wants_the_floor: Callable[[], bool] = bool
        self._was_cancelled = self.is_over = False
        self.session = ""

    def start(self, program: Program) -> None:
        protocol, tools, model = self._sandbox.doors
        served = Toolbox(self._tools.tools, self._perform, before=self._activity.announcement)
        self._desk.serve(protocol, self._attend, at_once=1)
        self._desk.serve(tools, partial(served.attend, self._desk, self._token), at_once=AT_ONCE)
        self._desk.serve(model, self.gateway.attend, at_once=AT_ONCE)
        offer = self.gateway.offer(f"http://127.0.0.1:{model.getsockname()[1]}")
        self._process.start(program.launch(offer, self._sandbox.layout), protocol)
        if not self._wait(self._has_connected, START_SECONDS):
            raise self._process.failure("could not be started", "Its relay never reached the host.")
        hello = self._ask("initialize", self._connection.initialize(acp.PROTOCOL_VERSION))
        if hello.protocol_version != acp.PROTOCOL_VERSION:
            versions = f"It speaks version {hello.protocol_version}, and Superagent {acp.PROTOCOL_VERSION}."
            raise self._process.failure("speaks another version of the Agent Client Protocol", versions)
        self._capabilities = hello.agent_capabilities or self._capabilities

    def open_session(self) -> None:
        opening = self._connection.new_session(cwd=str(self._sandbox.layout.clone), mcp_servers=[self._server])
        self.session = self._ask("session/new", opening).session_id

    def resume(self, session: str) -> bool:
        """Returns whether it could."""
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
        """Until it falls silent or a tool ends the turn. Returns True if `unless` cut it short between two steps."""
        can = self._capabilities.prompt_capabilities
        blocks = blocks_of(messages, with_images=bool(can and can.image))
        self._activity.begin()
        self._wants_the_floor, self._was_cancelled = unless, False
        self._prompt = task = self._desk.start(_caught(self._connection.prompt(self.session, blocks)))
        self._desk.wait(lambda: task.done() or self.is_over or bool(self._activity.trouble))
        if self.is_over:
            return False
        if not task.done():
            raise self._process.failure("hung", self._activity.trouble)
        outcome = self._checked(task.result())
        if self._was_cancelled:
            return True
        if self.gateway.failure:
            raise self.gateway.failure
        if isinstance(outcome, RequestError):
            raise self._refused("session/prompt", outcome)
        return False

    def leave(self) -> None:
        """Its next call of the model shows that it has taken in the last result. Then it may save what it has."""
        self.is_over = True
        if not (task := self._prompt):
            return
        with suppress(AgentFailure, Died, *_NOT_ITS_FAULT):
            if not self._wait(task.done, LEAVE_SECONDS):
                self._desk.start(self._cancel())
                self._wait(task.done, LEAVE_SECONDS)
            if (can := self._capabilities.session_capabilities) and can.close:
                self._wait(self._desk.start(_caught(self._connection.close_session(self.session))).done, LEAVE_SECONDS)

    @property
    def _connection(self) -> ClientSideConnection:
        assert self._connected
        return self._connected[1]

    @property
    def _server(self) -> schema.McpServerStdio:
        """Over standard input and output, which every agent must support."""
        program, *arguments = self._process.relay_to(self._sandbox.doors[1])
        return schema.McpServerStdio(name=mcp_server.NAME, command=program, args=arguments, env=[])

    def _has_connected(self) -> bool:
        if not self._connected:
            self._process.check()
        return bool(self._connected)

    def _wait(self, until: Callable[[], bool], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        self._desk.wait(lambda: until() or time.monotonic() > deadline)
        return until()

    def _ask(self, name: str, request: Awaitable[T]) -> T:
        if isinstance(outcome := self._outcome(name, request), RequestError):
            raise self._refused(name, outcome)
        return cast("T", outcome)

    def _outcome(self, name: str, request: Awaitable[object]) -> object:
        task = self._desk.start(_caught(request))
        if not self._wait(task.done, START_SECONDS):
            advice = "Check that the command starts it in its mode for the Agent Client Protocol."
            raise self._process.failure("hung", f"It did not answer {name} within {START_SECONDS:g} s. {advice}")
        return self._checked(task.result())

    def _checked(self, outcome: object) -> object:
        assert self._connected
        wrong = "wrote something that is not the Agent Client Protocol"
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
        return self._process.failure("gave up with an error", f"It answered {name} with: {words}{hint}")

    def _perform(self, call: ToolCallPart) -> Result:
        if self.is_over:
            return Result("Not run: your run has ended.")
        self._activity.count_call()
        result = self._tools.perform(call)
        self.is_over = result.ends_turn
        return result

    async def _attend(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        lines = Lines(reader, writer)
        if self._connected or not await lines.opens_with(self._token):
            return
        link = Link(lines, self._hear)
        async with ClientSideConnection(cast("acp.Client", Client()), link) as connection:
            self._connected = link, connection
            await self._desk.do(bool)  # ends the turn's rest
            await link.closed.wait()

    async def _hear(self, update: Update) -> None:
        if self._prompt:  # what comes before is a loaded conversation, told again
            self._activity.see(update)
            await self._desk.do(partial(self._listener, update))

    async def _clear(self) -> None:
        """The protocol has no way to add to a prompt. But between two steps, cancelling one loses nothing."""
        task = self._prompt
        if task and not task.done() and (self.is_over or await self._is_time_to_interrupt()):
            await self._cancel()
            if (await asyncio.wait([task], timeout=CANCEL_SECONDS))[0]:
                raise Refusal(400, "The prompt was cancelled.")
        if self.is_over:
            raise Refusal(402, "The run has ended.")

    async def _is_time_to_interrupt(self) -> bool:
        if self._was_cancelled or not self._activity.has_stepped or not await self._desk.do(self._wants_the_floor):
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
    sandbox: Sandbox, program: Program, llm: Llm, lease: Lease, tools: Toolbox, hear: Callable[[Update], None]
) -> Iterator[Agent]:
    """Its process ends with the sandbox."""
    with open_desk(lease) as desk:
        agent = Agent(sandbox, llm, desk, tools, hear)
        agent.start(program)
        try:
            yield agent
        except _NOT_ITS_FAULT:
            agent.leave()
            raise
        agent.leave()
