"""The loop: read what is new, ask the model, store its answer, run its calls."""

from pydantic_ai import ModelResponse, ToolCallPart
from pydantic_ai.tools import ToolDefinition

from executor import briefing
from executor.arguments import BadArguments, parse, schema_of
from executor.builtin.history import History
from executor.llm import Llm, ModelFailure, Prompt, open_llm
from executor.tools.catalogue import TOOLS, perform
from executor.tools.tool import Result
from executor.workspace import Workspace
from prompts.assembly import worker_instructions
from superagent.core.tickets import turns
from superagent.work.lease import Lease

CALL_SECONDS = 600
RETRY_SECONDS = (1, 4, 16)
LONGEST_RETRY_SECONDS = 120
REMINDER = "Nobody sees a plain reply. Go on with your tools, or call `report` to say where the work stands."

DEFINITIONS = [
    ToolDefinition(name=name, description=tool.description(), parameters_json_schema=schema_of(tool))
    for name, tool in TOOLS.items()
]


def work(workspace: Workspace) -> None:
    """Returns once the Assignment has ended."""
    lease = workspace.lease
    history = History(workspace.ticket.id, lease)
    if not history:
        history.add_text(briefing.mandate(workspace.ticket))
    reminded = False
    with open_llm("worker", lease, workspace.ticket.id) as llm:
        while True:
            _read_inputs(history, lease)
            response = history.add_response(_ask(llm, history, lease))
            if response.tool_calls:
                if _run_calls(response.tool_calls, history, workspace):
                    return
            elif reminded or not turns.owes_report(lease):
                turns.end_without_report(lease)
                return
            else:
                history.add_text(REMINDER)
                reminded = True


def _read_inputs(history: History, lease: Lease) -> None:
    if turns.has_unread(lease):
        with turns.reading_inputs(lease) as inputs:
            history.add_text(briefing.news(inputs))


def _ask(llm: Llm, history: History, lease: Lease) -> ModelResponse:
    prompt = Prompt(worker_instructions(), history.messages, tools=DEFINITIONS)
    for seconds in RETRY_SECONDS:
        try:
            return llm.ask(prompt, timeout_seconds=CALL_SECONDS)
        except ModelFailure as failure:
            if not failure.transient:
                raise
            lease.sleep(min(max(seconds, failure.retry_after or 0), LONGEST_RETRY_SECONDS))
    return llm.ask(prompt, timeout_seconds=CALL_SECONDS)


def _run_calls(calls: list[ToolCallPart], history: History, workspace: Workspace) -> bool:
    """One after another. Returns whether one of them ended the turn."""
    ended = False
    for call in calls:
        result = Result("Not run: your report had ended the run.") if ended else _run_call(call, workspace)
        history.add_result(call, result.text)
        ended |= result.ends_turn
    return ended


def _run_call(call: ToolCallPart, workspace: Workspace) -> Result:
    if call.tool_name not in TOOLS:
        return Result(f"Error: there is no such tool. You have: {', '.join(TOOLS)}.")
    try:
        return perform(parse(TOOLS[call.tool_name], call), workspace)
    except BadArguments as error:
        return Result(f"Error: {error}")
