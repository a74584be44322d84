"""A turn of an outside agent: resume its conversation, then prompt it until it reports."""

import hashlib
from collections.abc import Sequence

from acp import schema
from pydantic_ai import ModelMessage, ModelRequest, ToolCallPart, UserPromptPart

from executor.acp import daily_cap
from executor.acp.agent import Agent, open_agent
from executor.acp.failures import AgentFailure
from executor.acp.gateway.directory_notes import with_directory_notes
from executor.acp.gateway.lessons import with_lessons
from executor.acp.gateway.rewrite_request import ModelCall
from executor.acp.program.launch import Program
from executor.acp.protocol.client import FINISHED, Update
from executor.acp.protocol.mcp_server import McpServer
from executor.acp.transcript import LONGEST_NAME, Transcript
from executor.context.history import images_of
from executor.context.lesson_feed import told_in
from executor.context.task import REMINDER, Task
from executor.llm import outages
from executor.llm.failures import ModelFailure
from executor.llm.metered_calls import Llm
from executor.llm.tool_arguments import BadArguments, parse
from executor.tools.batch import Batch
from executor.tools.catalogue import HOSTS_TOOLS
from executor.tools.tool import Result, error_result
from prompts.assembly import agent_instructions
from superagent.config.text import first

GO_ON = "Go on with your work."
LATE = (
    "Your call took long, and you may have been told that it timed out. It ran to its end, with this result:\n{result}"
)
INTERRUPTED = "The host interrupted you only to hand over what is new. Take it into account, and go on with your work."


def work(task: Task, program: Program) -> None:
    """Returns once the worker's run has ended. Its sandbox must show the program, and have HOST_PORTS."""
    with task.open_llm() as llm:
        try:
            _Turn(task, llm).run(program)
        except ModelFailure as failure:
            raise outages.judge(llm, failure) from failure


class _Turn:
    def __init__(self, task: Task, llm: Llm) -> None:
        workspace = self._workspace = task.workspace
        self._task, self._llm, self._lease = task, llm, workspace.lease
        self._history = task.history()
        self._transcript = Transcript(self._history, HOSTS_TOOLS)
        self._facts = workspace.guidance()
        self._batch = Batch(workspace)
        self._own_calls: dict[str, str] = {}  # the names of the agent's own tools that the batch has called, by call

    def run(self, program: Program) -> None:
        # Reading comes first, because a Ticket that fails with a message unread is woken for that message again.
        self._task.begin(self._history)
        if lessons := self._task.lessons.for_turn(told_in(self._history.stored)):
            self._history.add_text(lessons)
        self._task.read_inputs(self._history)
        daily_cap.require_room(self._workspace.directory, self._llm)
        sandbox, tools = self._workspace.sandbox, McpServer(HOSTS_TOOLS, self._perform)
        try:
            with (
                open_agent(sandbox, program, self._llm, self._lease, tools, self._hear) as agent,
                daily_cap.noting_refusal(self._workspace.directory, agent.gateway),
            ):
                agent.gateway.amend = self._before_model_call
                self._resume_or_begin(agent)
                sandbox.mark_agent()
                self._converse(agent)
        except AgentFailure:
            self._transcript.flush()
            raise
        self._transcript.flush()

    def _resume_or_begin(self, agent: Agent) -> None:
        saved = self._history.agent_session
        try:
            is_resumed = bool(saved) and agent.resume(saved["session"])
        except AgentFailure:  # the saved session may be what broke the agent, so the next turn does without it
            self._task.start_afresh(self._history, self._llm)
            raise
        if not is_resumed:
            self._task.start_afresh(self._history, self._llm)
            agent.open_session()
        self._transcript.session = saved if is_resumed else {"session": agent.session}

    def _converse(self, agent: Agent) -> None:
        history, task, reminded = self._history, self._task, False
        news = history.stored[history.answered_count :] or [ModelRequest.user_text_prompt(GO_ON)]
        while True:
            was_cut = agent.prompt(self._add_instructions(news), unless=self._has_news)
            if agent.is_over:
                return
            self._transcript.flush()
            told = len(history.stored)
            while agent.late:
                result = agent.late.pop(0)
                history.add(ModelRequest([UserPromptPart([LATE.format(result=result.text), *images_of(result)])]))
            self._workspace.pass_on_notices()
            has_read = task.read_inputs(history)
            if was_cut:
                history.add_text(INTERRUPTED)
            elif not has_read:
                if reminded or not task.owes_report():
                    if task.owes_report():
                        agent.gateway.require_use()
                    task.end_without_report()
                    return
                history.add_text(REMINDER)
                reminded = True
            news = history.stored[told:]

    def _has_news(self) -> bool:
        self._workspace.pass_on_notices()
        return self._task.has_urgent()

    def _add_instructions(self, news: Sequence[ModelMessage]) -> list[ModelMessage]:
        """Put the instructions before the news, unless this conversation has had them in these very words."""
        text = f"{agent_instructions()}\n\n{self._facts}"
        digest, session = hashlib.sha256(text.encode()).hexdigest(), self._transcript.session
        self._transcript.session = session | {"instructions": digest}
        return [*([] if session.get("instructions") == digest else [ModelRequest.user_text_prompt(text)]), *news]

    def _before_model_call(self, call: ModelCall) -> ModelCall:
        """Begin a new batch: the model is about to see the results so far."""
        self._task.require_stops_checked()
        self._batch, self._own_calls = Batch(self._workspace), {}
        return with_directory_notes(self._workspace.directory_notes, with_lessons(self._task.lessons, call))

    def _hear(self, update: Update) -> None:
        """Store the update, and tell the batch how the agent says that its own tools fared."""
        self._transcript.hear(update)
        if not isinstance(update, schema.ToolCallStart | schema.ToolCallProgress):
            return
        call = update.tool_call_id
        if isinstance(update, schema.ToolCallStart) and not self._transcript.is_of_our_tool(update):
            self._own_calls[call] = first(update.name or update.title, LONGEST_NAME)
        if call not in self._own_calls:
            return
        if update.status == "in_progress":
            self._batch.unfinished[call] = self._own_calls[call]
        elif update.status in FINISHED:
            self._batch.unfinished.pop(call, None)
        if update.status == "failed":
            self._batch.note_failure(self._own_calls[call])

    def _perform(self, call: ToolCallPart) -> Result:
        stored = self._transcript.add_call(call)
        try:
            result = self._batch.run(parse(HOSTS_TOOLS[call.tool_name], call), self._task.perform)
        except BadArguments as error:
            self._batch.note_failure(call.tool_name)
            result = error_result(error)
        self._history.add_result(stored, result)
        return result
