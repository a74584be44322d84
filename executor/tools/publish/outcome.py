"""Waiting for a push and its pull request, and telling the worker how they went."""

import time
from contextlib import suppress

from executor.git import mirror
from executor.git.merge_trees import tree_of
from executor.git.own_commits import Assembled
from executor.publishing import route
from executor.publishing.route import Route
from executor.tools.tool import Result
from executor.workspace import catch_up
from executor.workspace.ready_clone import TicketWorkspace
from superagent.core.ports.failures import OutsideError
from superagent.core.tickets.models import PullRequest, Ticket
from superagent.core.tickets.state import is_publishing
from superagent.core.tickets.turn import publication
from superagent.work.pause import is_paused

WAIT_SECONDS = 60
MOST_NAMED = 5
STILL_ON_ITS_WAY = "The commits are accepted, and will go out as soon as they can. You can report now."
LEFT_OUT = (
    "Only your own commits went out. These were left out, as people removed them or may not be copied: {commits}."
)
MOVED = "The branch also holds changes that you have not seen. `git fetch origin` gets them."


def read_route(workspace: TicketWorkspace) -> tuple[Ticket, Route]:
    ticket, remote = Ticket.objects.get(id=workspace.ticket.id), workspace.repository.remote
    with suppress(OutsideError):  # the push reads again, and waits for as long as it takes
        remote = ticket.mandate.forge().remote()
        mirror.refresh(workspace.repository.mirror, remote, workspace.lease)
    return ticket, route.read(ticket, remote, workspace.lease)


def await_outcome(workspace: TicketWorkspace, head: str, assembled: Assembled) -> Result:
    started = time.monotonic()
    while is_publishing(workspace.ticket):
        if (waited := time.monotonic() - started) > WAIT_SECONDS or is_paused():
            return Result(STILL_ON_ITS_WAY)
        workspace.lease.sleep(min(0.02 + waited / 10, 1))
    ticket = Ticket.objects.get(id=workspace.ticket.id)
    if ticket.unpublished or not (pull := ticket.open_pull_request):
        return Result(ticket.unpublished or "The publication was cancelled.", is_error=True)
    lines, pushed = [_describe(pull)], publication.sent_pushes(ticket)[-1].sha
    if assembled.left_out:
        lines.append(LEFT_OUT.format(commits=", ".join(sha[:12] for sha in assembled.left_out[-MOST_NAMED:])))
    if pushed != head:
        kept = workspace.directory.kept
        if tree_of(kept, pushed) != tree_of(kept, head):
            lines.append(MOVED)
        with suppress(OutsideError):
            catch_up.run(workspace.sandbox, read_route(workspace)[1], base_branch=ticket.base_branch)
    return Result("\n".join(lines))


def _describe(pull: PullRequest) -> str:
    if not pull.opened_by_agent:
        return f"Pushed to {pull.url}. Its title, body and draft state are its author's, and were left as they are."
    text = "" if pull.written_title else " The host cannot tell whose its title and body are, so it left them."
    if pull.kept_draft:
        return f"Published: {pull.url}{text} A person has made it a draft, and it stays one. You can report `ready`."
    return f"Published as a draft: {pull.url}{text}" if pull.draft else f"Published: {pull.url}{text}"
