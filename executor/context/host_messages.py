"""What the host adds to a worker's history, whichever Executor runs it."""

from executor.context import briefing, compaction
from executor.context.history import History
from executor.llm import attachments
from executor.llm.metered_calls import Llm
from executor.workspace.ready_clone import Workspace
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.turn import turns
from superagent.work.lease import Lease

REMINDER = "Nobody sees a plain reply. Go on with your tools, or call `report` to say where the work stands."


def begin(history: History, ticket: Ticket) -> None:
    if not history:
        shown = attachments.of_mandate(ticket)
        history.add_text(briefing.mandate(ticket))
        for request in shown:
            history.add(request)


def read_inputs(history: History, lease: Lease) -> bool:
    """Add the unread Inputs to the history, and return whether there were any."""
    if not turns.has_unread(lease):
        return False
    with turns.reading_inputs(lease) as inputs:
        history.add_text(briefing.news(inputs))
    for request in attachments.of_inputs(inputs):
        history.add(request)
    return True


def start_afresh(history: History, workspace: Workspace, llm: Llm) -> None:
    """Summarise all but the unanswered messages, for a worker that cannot resume the conversation."""
    if older := history.answered_count:
        ticket = workspace.ticket
        notes = compaction.notes_on(history.stored[:older], llm.context_tokens, llm)
        history.replace_start(older, f"{briefing.mandate(ticket)}\n\n{notes}\n\n{briefing.directions(ticket)}".strip())
