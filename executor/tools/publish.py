"""The tool that publishes a worker's commits and waits for the outcome."""

import shlex
import time
from contextlib import suppress

from pydantic import Field

from executor.environment import checkout
from executor.git import bundle, mirror
from executor.tools.speech import Words
from executor.tools.tool import Result, Tool, ToolError
from executor.workspace import base_commit, branch_name, diffs
from executor.workspace.ready_clone import Workspace
from executor.workspace.submission import BUNDLE, KeptBack, check_and_keep
from superagent.config.causes import Cause
from superagent.config.text import Text
from superagent.core.ports.failures import OutsideError
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.speech.wording import WhyUnpublished
from superagent.core.tickets.state import is_publishing
from superagent.core.tickets.turn import competitors, publication

BUNDLE_SECONDS = 300
WAIT_SECONDS = 60
NOTHING_NEW = 3
GAVE_WAY = "Nothing was published: someone else has an open pull request for this issue. Your commits are kept."

# git makes no empty bundle, so that case gets an exit code of its own.
EXPORT = """
set -e
git status --short | head -n 20
[ -n "$(git rev-list -n 1 HEAD ^{base})" ] || exit {nothing_new}
rm -f {bundle}
git bundle create --quiet {bundle} HEAD ^{base}
"""


class Publish(Tool):
    """Push the commits of your clone's HEAD, and open this Ticket's pull request or update it. Commit first. Returns
    the pull request's address. Safe to repeat."""

    name = "publish"
    is_outward = True
    title: Words
    body: Text = Field(description="What changed and why, how it was checked, and what was not checked.")
    draft: bool = Field(False, description="A draft is never ready: publish again without this before you say so.")

    def run(self, workspace: Workspace) -> Result:
        publication.refuse_if_merged(workspace.ticket)
        lease, ticket = workspace.lease, Ticket.objects.get(id=workspace.ticket.id)
        kept, origin = workspace.directory.kept, workspace.repository.mirror
        try:
            uncommitted = _export(workspace)
            if ticket.branch or ticket.pull_branch:
                _refresh_origin(workspace)
            base_commit.update_push_target(ticket, workspace.repository.remote.default_branch, lease)
            sha = check_and_keep(workspace, ticket)
        except KeptBack as error:
            publication.hold_back(lease, Cause(error))
            raise ToolError(f"{error}\n{error.remedy}") from error
        if not ticket.branch and competitors.give_way(ticket, lease):
            return Result(GAVE_WAY, ends_turn=True)
        title, branch = " ".join(self.title.split()), branch_name.branch_to_push(ticket, origin)
        diffs.record(ticket, sha, kept=kept, mirror=origin, lease=lease)
        publication.publish(lease, sha=sha, title=title, body=self.body, draft=self.draft, branch=branch)
        outcome = _await_outcome(workspace)
        if not bundle.is_as_received(sha, kept=kept):
            _refresh_origin(workspace)
            checkout.catch_up(workspace.sandbox, kept=kept, branch=branch, mirror=origin)
        return Result(f"{outcome}\nNot committed, and so not published:\n{uncommitted}" if uncommitted else outcome)


def _export(workspace: Workspace) -> str:
    """Have the sandbox write the bundle. Returns the list of uncommitted changes."""
    path = shlex.quote(str(workspace.sandbox.layout.exchange / BUNDLE))
    script = EXPORT.format(base=workspace.ticket.base_sha, nothing_new=NOTHING_NEW, bundle=path)
    done = workspace.sandbox.run(script, timeout_seconds=BUNDLE_SECONDS)
    if done.code == NOTHING_NEW:
        if done.output:
            publication.hold_back(workspace.lease, WhyUnpublished.NOT_COMMITTED())
        raise ToolError(f"HEAD has no new commit. Commit your changes, then publish.\n{done.output}")
    if done.code != 0:
        raise KeptBack(Cause(WhyUnpublished.NOT_BUNDLED(), done.output[-500:]))
    return done.output


def _await_outcome(workspace: Workspace) -> str:
    started = time.monotonic()
    while is_publishing(workspace.ticket):
        if (waited := time.monotonic() - started) > WAIT_SECONDS:
            return "The commits passed the checks and will go out as soon as they can. You can report now."
        workspace.lease.sleep(min(0.02 + waited / 10, 1))
    ticket = Ticket.objects.get(id=workspace.ticket.id)
    if ticket.unpublished:
        _refresh_origin(workspace)
        raise ToolError(ticket.unpublished)
    if not (pull := ticket.open_pull_request):
        raise ToolError("The publication was cancelled.")
    if not pull.opened_by_agent:
        return f"Pushed to {pull.url}. Its title, body and draft state are its author's, and were left as they are."
    return f"Published as a draft: {pull.url}" if pull.draft else f"Published: {pull.url}"


def _refresh_origin(workspace: Workspace) -> None:
    """Refresh the mirror: a colleague may have pushed meanwhile, and the worker can merge only what the mirror has."""
    with suppress(OutsideError):  # the push's own failure is the one to tell
        mirror.refresh(workspace.repository.mirror, workspace.ticket.mandate.forge().remote(), workspace.lease)
