"""The tool that publishes a worker's commits and waits for the outcome."""

import re
import shlex
import time
from contextlib import suppress
from dataclasses import replace

from pydantic import Field

from executor.git import bundle, mirror
from executor.git.authorship import Versions
from executor.git.command import is_ancestor, resolve
from executor.git.merge_trees import tree_of
from executor.git.own_commits import Assembled
from executor.publishing import diffs, route, submission, suggestions
from executor.publishing.route import Route
from executor.tools import review
from executor.tools.tool import Result, Tool, ToolError
from executor.workspace import catch_up
from executor.workspace.ready_clone import Workspace
from superagent.config.causes import Cause
from superagent.config.text import Text, last
from superagent.core.ports.failures import OutsideError
from superagent.core.ports.forge import KeptBack
from superagent.core.tickets.lifecycle import peoples_edits
from superagent.core.tickets.models import PullRequest, Ticket
from superagent.core.tickets.speech import wording
from superagent.core.tickets.speech.wording import WhyUnpublished
from superagent.core.tickets.state import is_publishing
from superagent.core.tickets.turn import competitors, publication

BUNDLE = "commits.bundle"
BUNDLE_SECONDS = 300
WAIT_SECONDS = 60
NO_BUNDLE = 3
MOST_NAMED = 5
GAVE_WAY = "Nothing was published: someone else has an open pull request for this issue. Your commits are kept."
STILL_ON_ITS_WAY = "The commits passed the checks and will go out as soon as they can. You can report now."
SUGGESTED = (
    "Nothing was pushed, because you may not push to this fork. Your change will be posted as suggestions in one "
    "review, which is the request's answer. Report `ready`, which posts nothing more."
)
LEFT_OUT = (
    "Only your own commits went out. These were left out, as people removed them or may not be copied: {commits}."
)
MOVED = "The branch also holds changes that you have not seen or tested. `git fetch origin` gets them."

# git makes no empty bundle, so a HEAD that the repository has already gets an exit code of its own.
EXPORT = """
set -e
git rev-parse --verify HEAD
git status --short | head -n 20
[ -n "$(git rev-list -n 1 HEAD --not --remotes=origin)" ] || exit {no_bundle}
rm -f {bundle} {bundle}.lock
git bundle create --quiet {bundle} HEAD --not --remotes=origin
"""


class Publish(Tool):
    """Push the commits of your clone's HEAD, and open this Ticket's pull request or update it. Commit first. Your
    commits go on top of whatever people have pushed meanwhile. Returns the pull request's address. Safe to repeat."""

    name = "publish"
    is_outward = True
    title: Text | None = Field(None, description="Needed the first time. Later, give it only to change it.")
    body: Text | None = Field(
        None,
        description="What changed and why, how it was checked, and what was not checked. Needed the first time. "
        "Later, give it whole, and only to change it.",
    )
    draft: bool = Field(False, description="A draft is never ready: publish again without this before you say so.")

    def run(self, workspace: Workspace) -> Result:
        try:
            head, uncommitted = _export(workspace)
            result = self._publish(workspace, head, uncommitted)
            if publication.unread_setbacks(workspace.ticket).exists():  # something moved between the read and the push
                result = self._publish(workspace, head, uncommitted)
        except KeptBack as error:
            publication.hold_back(workspace.lease, Cause(error))
            raise ToolError(f"{error}\n{error.remedy}") from error
        if result.is_error:
            raise ToolError(result.text)
        if uncommitted and not result.ends_turn:
            return replace(result, text=f"{result.text}\nNot committed, and so not published:\n{uncommitted}")
        return result

    def _publish(self, workspace: Workspace, head: str, uncommitted: str) -> Result:
        lease, (ticket, way) = workspace.lease, _read_route(workspace)
        publication.refuse_if_merged(ticket)
        assembled = submission.assemble(ticket, way, head)
        if _is_nothing_new(assembled.sha, way, ticket):
            if uncommitted:
                publication.hold_back(lease, WhyUnpublished.NOT_COMMITTED())
            raise ToolError(f"HEAD has no new commit of yours. Commit your changes, then publish.\n{uncommitted}")
        submission.guard(ticket, way.destination, assembled.sha)
        if way.suggests:
            return self._suggest(workspace, way, assembled.sha)
        if not ticket.branch and competitors.give_way(ticket, lease):
            return Result(GAVE_WAY, ends_turn=True)
        diffs.record(ticket, way.destination, assembled.sha, lease)
        title = " ".join((self.title or "").split())
        publication.publish(lease, sha=assembled.sha, title=title, body=self.body, draft=self.draft, branch=way.branch)
        outcome = _await_outcome(workspace, head, assembled)
        if not outcome.is_error and (pull := Ticket.objects.get(id=ticket.id).open_pull_request):
            overruled = peoples_edits.what_was_overruled(pull, title=title, body=self.body or "")
            outcome = Result("\n".join(filter(None, [outcome.text, overruled])))
        if uncommitted and assembled.sha == way.destination.tip and not outcome.is_error:
            return Result(f"{outcome.text}\nNo new commit went out.", shows_failure=True)
        return outcome

    def _suggest(self, workspace: Workspace, way: Route, sha: str) -> Result:
        theirs = way.destination.onto
        comments, rest = suggestions.of_change(way.destination.kept, head=theirs, sha=sha)
        placed = review.place(workspace, comments, commit=theirs)
        summary = "\n\n".join(filter(None, [wording.AS_SUGGESTIONS, self.body, rest]))
        publication.suggest(workspace.lease, summary, placed, commit=theirs)
        return Result(SUGGESTED)


def _export(workspace: Workspace) -> tuple[str, str]:
    """Take the clone's commits to the host. Returns its HEAD, and the list of uncommitted changes."""
    path = shlex.quote(str(workspace.sandbox.layout.exchange / BUNDLE))
    done = workspace.sandbox.run(EXPORT.format(no_bundle=NO_BUNDLE, bundle=path), timeout_seconds=BUNDLE_SECONDS)
    head, _, uncommitted = done.output.partition("\n")
    directory, origin = workspace.directory, workspace.repository.mirror
    if done.code == NO_BUNDLE and re.fullmatch(r"[0-9a-f]{40,64}", head) and resolve(origin, head):
        return head, uncommitted
    if done.code != 0:
        raise KeptBack(Cause(WhyUnpublished.NOT_BUNDLED(), last(done.output, 500)), submission.REDO)
    try:
        return bundle.receive(
            directory.exchange / BUNDLE, workspace.lease, kept=directory.kept, mirror=origin
        ), uncommitted
    except bundle.BadBundle as error:
        raise KeptBack(Cause(WhyUnpublished.BAD_BUNDLE(), error), submission.REDO) from error


def _read_route(workspace: Workspace) -> tuple[Ticket, Route]:
    ticket, remote = Ticket.objects.get(id=workspace.ticket.id), workspace.repository.remote
    with suppress(OutsideError):  # the push reads again, and waits for as long as it takes
        remote = ticket.mandate.forge().remote()
        mirror.refresh(workspace.repository.mirror, remote, workspace.lease)
    return ticket, route.read(ticket, remote, workspace.lease)


def _is_nothing_new(sha: str, way: Route, ticket: Ticket) -> bool:
    to = way.destination
    is_as_found = sha == to.onto and not ticket.open_pull_request and sha not in Versions(to.kept).own()
    return is_as_found or is_ancestor(to.kept, sha, to.base)


def _await_outcome(workspace: Workspace, head: str, assembled: Assembled) -> Result:
    started = time.monotonic()
    while is_publishing(workspace.ticket):
        if (waited := time.monotonic() - started) > WAIT_SECONDS:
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
            catch_up.run(workspace.sandbox, _read_route(workspace)[1], base_branch=ticket.base_branch)
    return Result("\n".join(lines))


def _describe(pull: PullRequest) -> str:
    if not pull.opened_by_agent:
        return f"Pushed to {pull.url}. Its title, body and draft state are its author's, and were left as they are."
    text = "" if pull.written_title else " The host cannot tell whose its title and body are, so it left them."
    if pull.kept_draft:
        return f"Published: {pull.url}{text} A person has made it a draft, and it stays one. You can report `ready`."
    return f"Published as a draft: {pull.url}{text}" if pull.draft else f"Published: {pull.url}{text}"
