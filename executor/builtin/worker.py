"""The worker's loop: read what is new, take a step, and rest while only jobs are at work."""

from pydantic_ai import ToolCallPart

from executor.builtin import pausing
from executor.builtin.conversation import ModelConversation, Participant
from executor.builtin.sub_agent import Delegate, delegate, resume_delegated
from executor.context import briefing, host_messages
from executor.context.history import History
from executor.llm.metered_calls import Llm, open_llm
from executor.llm.reservations import Payer
from executor.tools.batch import Batch
from executor.tools.catalogue import TOOLS, perform
from executor.tools.publish import interrupted
from executor.tools.tool import Result, Tool
from executor.workspace.ready_clone import Workspace
from prompts.assembly import worker_instructions
from superagent.core.tickets.turn import turns

WORKERS_TOOLS = TOOLS | {Delegate.name: Delegate}


def work(workspace: Workspace) -> None:
    """Returns once the Assignment has ended."""
    lease, jobs = workspace.lease, workspace.jobs
    if interrupted.finish(workspace):
        return
    history, reminded = History(lease), False
    with open_llm("worker", lease, Payer(workspace.share, workspace.ticket.id)) as llm:
        host_messages.begin(history, workspace.ticket)
        resume_delegated(history, workspace, llm)
        if history.agent_session:  # no provider would accept the steps that an outside agent reported
            host_messages.read_inputs(history, lease)
            host_messages.start_afresh(history, workspace, llm)
        conversation = ModelConversation(_participant(workspace, llm), history, llm)
        while True:
            conversation.add_ended_jobs(pausing.ended_jobs(workspace))
            workspace.pass_on_notices()
            host_messages.read_inputs(history, lease)
            response = conversation.ask()
            last = conversation.run_calls(response, Batch(workspace))
            if last.ends_turn:
                return
            if response.tool_calls and not last.waits:
                continue
            if jobs.outstanding:
                if not _rest(conversation, workspace):
                    return
            elif reminded or not turns.owes_report(lease):
                turns.end_without_report(lease)
                return
            else:
                history.add_text(host_messages.REMINDER)
                reminded = True


def _participant(workspace: Workspace, llm: Llm) -> Participant:
    facts = workspace.guidance()

    def run(tool: Tool, call: ToolCallPart) -> Result:
        if isinstance(tool, Delegate):
            return delegate(tool.task, call.tool_call_id, workspace, llm)
        return perform(tool, workspace)

    return Participant(
        tools=WORKERS_TOOLS,
        perform=run,
        instructions=lambda: f"{worker_instructions()}\n\n{facts}",
        task=lambda: briefing.mandate(workspace.ticket),
        directory_notes=workspace.directory_notes.for_call,
        reminder=lambda: briefing.directions(workspace.ticket),
    )


def _rest(conversation: ModelConversation, workspace: Workspace) -> bool:
    """Wait until a job ends or someone writes. Returns whether the turn goes on."""
    lease = workspace.lease
    if workspace.jobs.wait_for_any(unless=lambda: turns.has_news(lease)):
        turns.lift_waiting(lease)
        return True
    conversation.add_ended_jobs(workspace.jobs.kill_all())
    turns.end_waiting(lease)
    return False
