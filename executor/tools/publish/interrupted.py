"""Finishing a `publish` whose turn ended while the host checked its commit. What had run by then does not run again."""

from executor.tools.catalogue import guarded
from executor.tools.publish.call import UNDER_CHECK, UnderCheck
from executor.workspace.ready_clone import TicketWorkspace
from superagent.core.tickets.models import Input
from superagent.core.tickets.speech.wording import WhyUnpublished
from superagent.core.tickets.turn import publication, turns

FINISHED = "Your `publish` was interrupted, and the host has now finished it. Its result:\n{result}"
NOT_FINISHED = "Your `publish` was interrupted before anything went out. Call it again if that is still wanted."


def finish(workspace: TicketWorkspace) -> bool:
    """Returns whether that has ended the turn.

    It is left to the worker if a person has written since, or if it was interrupted before, and may be the cause.
    """
    file, lease = workspace.directory.root / UNDER_CHECK, workspace.lease
    if not file.exists() or workspace.ticket.is_merged:
        return False
    call = UnderCheck.model_validate_json(file.read_bytes())
    if call.is_resumed or workspace.ticket.inputs.filter(state=Input.State.UNREAD, explicit=True).exists():
        publication.hold_back(lease, WhyUnpublished.NOT_CHECKED_YET())
        turns.tell_worker(lease, NOT_FINISHED)
        file.unlink()
        return False
    result = guarded(lambda: call.model_copy(update={"is_resumed": True}).deliver(workspace))
    file.unlink(missing_ok=True)
    turns.tell_worker(lease, FINISHED.format(result=result.text))
    return result.ends_turn
