import shlex
import tempfile
import time
from pathlib import Path

from pydantic import Field

from executor.git import bundle, checks
from executor.tools.speak import Words
from executor.tools.tool import Result, Tool, ToolError
from executor.workspace import Workspace
from superagent.config.redaction import known_secrets
from superagent.config.text import Text
from superagent.core.tickets import publishing
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.state import is_publishing

BUNDLE = "commits.bundle"
BUNDLE_SECONDS = 300
WAIT_SECONDS = 60
NOTHING_NEW = 3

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
    title: Words
    body: Text = Field(description="What changed and why, how it was checked, and what was not checked.")
    draft: bool = Field(False, description="A draft is never ready: publish again without this before you say so.")

    def run(self, workspace: Workspace) -> Result:
        uncommitted = _export(workspace)
        sha = _check_and_keep(workspace)
        title = " ".join(self.title.split())
        publishing.publish(workspace.lease, sha=sha, title=title, body=self.body, draft=self.draft)
        outcome = _await_outcome(workspace)
        return Result(f"{outcome}\nNot committed, and so not published:\n{uncommitted}" if uncommitted else outcome)


def _export(workspace: Workspace) -> str:
    """Have the sandbox write the bundle. Returns the list of uncommitted changes."""
    script = EXPORT.format(
        base=workspace.ticket.base_sha,
        nothing_new=NOTHING_NEW,
        bundle=shlex.quote(str(workspace.sandbox.layout.exchange / BUNDLE)),
    )
    done = workspace.sandbox.run(script, timeout_seconds=BUNDLE_SECONDS)
    if done.code == NOTHING_NEW:
        if done.output:
            publishing.hold_back(workspace.lease, "The changes were never committed, so nothing was published.")
        raise ToolError(f"HEAD has no new commit. Commit your changes, then publish.\n{done.output}")
    if done.code != 0:
        raise _held_back(workspace, f"The commits could not be bundled: {done.output[-500:]}")
    return done.output


def _check_and_keep(workspace: Workspace) -> str:
    host, directory = workspace.host, workspace.directory
    with tempfile.TemporaryDirectory(dir=directory.root) as scratch:
        try:
            received = bundle.receive(host.exchange / BUNDLE, scratch=Path(scratch), mirror=host.origin)
        except bundle.BadBundle as error:
            raise _held_back(workspace, f"The commits were not pushed: {error}") from error
        protected = workspace.ticket.mandate.forge().settings.protected_paths
        if objection := checks.objection(received, protected_paths=protected, secrets=known_secrets()):
            raise _held_back(workspace, objection)
        bundle.keep(received, kept=directory.kept, mirror=host.origin)
    return received.sha


def _held_back(workspace: Workspace, reason: str) -> ToolError:
    publishing.hold_back(workspace.lease, reason)
    return ToolError(f"{reason}\nPublish other commits in their place, or report `blocked`.")


def _await_outcome(workspace: Workspace) -> str:
    started = time.monotonic()
    while is_publishing(workspace.ticket):
        if (waited := time.monotonic() - started) > WAIT_SECONDS:
            return "The commits passed the checks and will go out as soon as they can. You can report now."
        workspace.lease.sleep(min(0.02 + waited / 10, 1))
    ticket = Ticket.objects.get(id=workspace.ticket.id)
    if ticket.unpublished or not (pull := ticket.pull_request):
        raise ToolError(ticket.unpublished or "The publication was cancelled.")
    return f"Published as a draft: {pull.url}" if pull.draft else f"Published: {pull.url}"
