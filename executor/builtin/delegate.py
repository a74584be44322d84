"""A sub-agent: a fresh conversation in the same sandbox and on the same budget, which cannot speak or publish."""

from pydantic import Field

from executor.builtin.conversation import Conversation, Role
from executor.context.history import History
from executor.llm.metered_calls import Llm
from executor.tools.catalogue import TOOLS, fit_to_show, perform
from executor.tools.shell import HelpersJobAction
from executor.tools.speech import Words
from executor.tools.tool import Result, Tool
from executor.workspace.ready_clone import Workspace
from prompts.assembly import part, skill_index

ITS_TOOLS = ("shell", "read_file", "write_file", "edit_file", "read_thread", "search_threads", "load_skill")


class Delegate(Tool):
    """Give a self-contained task to a helper, and get back only its conclusion. Use it for a search or an
    investigation whose details you will not need. It works in your clone and spends your budget, sees nothing of your
    conversation, and can neither publish nor write to people."""

    name = "delegate"
    task: Words = Field(description="All that it needs to know, and what it should tell you.")


def delegate(task: str, call_id: str, workspace: Workspace, llm: Llm) -> Result:
    facts, jobs = workspace.guidance(), workspace.jobs
    role = Role(
        tools={name: TOOLS[name] for name in ITS_TOOLS} | {HelpersJobAction.name: HelpersJobAction},
        perform=lambda tool, _: perform(tool, workspace),
        instructions=lambda: "\n\n".join(filter(None, [part("delegate"), skill_index(), facts])),
        task=lambda: task,
        directory_notes=workspace.directory_notes.for_call,
    )
    conversation = Conversation(role, History(workspace.lease, delegated=call_id or "delegate"), llm, workspace.lease)
    the_workers = frozenset(jobs.untold)
    while (response := conversation.ask()).tool_calls:
        conversation.run_calls(response)
        conversation.tell_of(jobs.take_ended(ignoring=the_workers))
    left = ", ".join(map(str, sorted(jobs.untold - the_workers)))
    conclusion = response.text or "The helper ended without a conclusion."
    handover = f"\n\nIt left these jobs, which are now yours: {left}" if left else ""
    return Result(fit_to_show(conclusion + handover))
