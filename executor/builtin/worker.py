"""The worker's loop: read what is new, take a step, and rest while only jobs are at work."""

from pydantic_ai import ToolCallPart

from executor.builtin import pausing
from executor.builtin.conversation import ModelConversation, Participant
from executor.builtin.sub_agent import Delegate, delegate, resume_delegated
from executor.context.task import REMINDER, Task
from executor.llm.metered_calls import Llm
from executor.tools.batch import Batch
from executor.tools.catalogue import TOOLS
from executor.tools.tool import Result, Tool
from prompts.assembly import worker_instructions

WORKERS_TOOLS = TOOLS | {Delegate.name: Delegate}


def work(task: Task) -> None:
    """Returns once the worker's run has ended."""
    workspace, jobs = task.workspace, task.workspace.jobs
    history, reminded = task.history(), False
    with task.open_llm() as llm:
        task.begin(history)
        resume_delegated(history, task, llm)
        if history.agent_session:  # no provider would accept the steps that an outside agent reported
            task.read_inputs(history)
            task.start_afresh(history, llm)
        conversation = ModelConversation(_participant(task, llm), history, llm)
        while True:
            conversation.add_ended_jobs(pausing.ended_jobs(workspace))
            workspace.pass_on_notices()
            task.read_inputs(history)
            response = conversation.ask()
            last = conversation.run_calls(response, Batch(workspace))
            if last.ends_turn:
                return
            if response.tool_calls and not last.waits:
                continue
            if jobs.outstanding:
                if not _rest(conversation, task):
                    return
            elif reminded or not task.owes_report():
                task.end_without_report()
                return
            else:
                history.add_text(REMINDER)
                reminded = True


def _participant(task: Task, llm: Llm) -> Participant:
    facts = task.workspace.guidance()

    def run(tool: Tool, call: ToolCallPart) -> Result:
        if isinstance(tool, Delegate):
            return delegate(tool.task, call.tool_call_id, task, llm)
        return task.perform(tool)

    return Participant(
        tools=WORKERS_TOOLS,
        perform=run,
        instructions=lambda: f"{worker_instructions()}\n\n{facts}",
        task=task.briefing,
        directory_notes=task.workspace.directory_notes.for_call,
        lessons=task.lessons,
        before_step=task.require_stops_checked,
        reminder=task.directions,
    )


def _rest(conversation: ModelConversation, task: Task) -> bool:
    """Wait until a job ends or someone writes. Returns whether the run goes on."""
    jobs = task.workspace.jobs
    if jobs.wait_for_any(unless=task.workspace.has_news):
        task.lift_waiting()
        return True
    conversation.add_ended_jobs(jobs.kill_all())
    task.end_waiting()
    return False
