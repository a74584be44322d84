"""A sub-agent: a fresh conversation in the same sandbox and on the same budget, which cannot speak or publish."""

from pydantic import Field

from executor.builtin import pausing
from executor.builtin.conversation import ModelConversation, Participant
from executor.context.history import History
from executor.context.task import Task
from executor.llm.metered_calls import Llm
from executor.llm.tool_arguments import parse
from executor.tools.batch import Batch
from executor.tools.catalogue import TOOLS
from executor.tools.shell import SubAgentJobAction
from executor.tools.speech import Words
from executor.tools.tool import Result, Tool, fit_to_show
from prompts.assembly import part, skill_index
from superagent.core.tickets.turn import turns

SUB_AGENT_TOOLS = ("shell", "read_file", "write_file", "edit_file", "read_thread", "search_threads", "load_skill")
NOT_RUN = "Not run: your run was interrupted before this call. Make it again if you still need it."


class Delegate(Tool):
    """Give a self-contained task to a helper, and get back only its conclusion. Use it for a search or an
    investigation whose details you will not need. It works in your clone and spends your budget, sees nothing of your
    conversation, and can neither publish nor write to people."""

    name = "delegate"
    task: Words = Field(description="All that it needs to know, and what it should tell you.")


def delegate(request: str, call_id: str, task: Task, llm: Llm) -> Result:
    workspace = task.workspace
    facts, jobs = workspace.guidance(), workspace.jobs
    participant = Participant(
        tools={name: TOOLS[name] for name in SUB_AGENT_TOOLS} | {SubAgentJobAction.name: SubAgentJobAction},
        perform=lambda tool, _: task.perform(tool),
        instructions=lambda: "\n\n".join(filter(None, [part("delegate"), skill_index(), facts])),
        task=lambda: request,
        directory_notes=workspace.directory_notes.for_call,
        lessons=task.lessons,
        before_step=task.require_stops_checked,
    )
    if history := _history_of(call_id, task):
        history.add_text_once(turns.RECOVERY_NOTE)
    conversation = ModelConversation(participant, history, llm)
    the_workers = frozenset(jobs.outstanding)
    while (response := conversation.ask()).tool_calls:
        conversation.run_calls(response, Batch(workspace))
        conversation.add_ended_jobs(pausing.ended_jobs(workspace, ignoring=the_workers))
    left = frozenset(jobs.outstanding - the_workers)
    conclusion = response.text or "The helper ended without a conclusion."
    handover = f"\n\nIt left these jobs, which are now yours: {', '.join(map(str, sorted(left)))}" if left else ""
    return Result(fit_to_show(conclusion + handover), shows_failure=not response.text, running_jobs=left)


def resume_delegated(history: History, task: Task, llm: Llm) -> None:
    """Let the sub-agent finish that was at work when the turn had to wait, so that its steps are not paid for twice."""
    calls = history.open_calls
    if not calls or calls[0].tool_name != Delegate.name or not _history_of(calls[0].tool_call_id, task):
        return
    call, *later = calls
    history.add_result(call, delegate(parse(Delegate, call).task, call.tool_call_id, task, llm))
    for each in later:  # what their batch knew of earlier failures is gone
        history.add_result(each, Result(NOT_RUN))


def _history_of(call_id: str, task: Task) -> History:
    return task.history(delegated=call_id or "delegate")
