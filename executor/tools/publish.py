"""The tool that publishes a worker's commits and waits for the outcome."""

import re
import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from pydantic import BaseModel, Field

from executor.evidence import for_the_worker, gathering
from executor.evidence.checkouts import Checkouts
from executor.evidence.gathering import Gathered
from executor.git import bundle, mirror
from executor.git.authorship import Versions
from executor.git.command import is_ancestor, resolve
from executor.git.merge_trees import tree_of
from executor.git.own_commits import Assembled
from executor.git.tree import Tree
from executor.publishing import diffs, route, submission, suggestions
from executor.publishing.route import Route
from executor.tools import review
from executor.tools.evidence_arguments import ProofArguments, ScreensArguments
from executor.tools.tool import Result, Tool, ToolError
from executor.workspace import catch_up
from executor.workspace.ready_clone import Workspace
from superagent.config.causes import Cause
from superagent.config.text import Text, last
from superagent.core.ports.failures import OutsideError
from superagent.core.ports.forge import KeptBack
from superagent.core.tickets.evidence_record import Evidence
from superagent.core.tickets.lifecycle import head_evidence, peoples_edits
from superagent.core.tickets.models import PullRequest, Ticket
from superagent.core.tickets.speech import wording
from superagent.core.tickets.speech.wording import WhyUnpublished
from superagent.core.tickets.state import is_publishing
from superagent.core.tickets.turn import competitors, publication

BUNDLE = "commits.bundle"
UNDER_CHECK = "under_check.json"
BUNDLE_SECONDS = 300
WAIT_SECONDS = 60
NO_BUNDLE = 3
MOST_NAMED = 5
GAVE_WAY = "Nothing was published: someone else has an open pull request for this issue. Your commits are kept."
STILL_ON_ITS_WAY = "The commits are accepted, and will go out as soon as they can. You can report now."
SUGGESTED = (
    "Nothing was pushed, because you may not push to this fork. Your change will be posted as suggestions in one "
    "review, which is the request's answer. Report `ready`, which posts nothing more."
)
LEFT_OUT = (
    "Only your own commits went out. These were left out, as people removed them or may not be copied: {commits}."
)
MOVED = "The branch also holds changes that you have not seen. `git fetch origin` gets them."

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
    commits go on top of whatever people have pushed meanwhile. The host first runs the project's checks on the commit,
    which can take minutes, and a new failure refuses it. Returns the pull request's address. Safe to repeat."""

    name = "publish"
    is_outward = True
    title: Text | None = Field(None, description="Needed the first time. Later, give it only to change it.")
    body: Text | None = Field(
        None,
        description="What changed and why, and what was not checked. Needed the first time. "
        "Later, give it whole, and only to change it.",
    )
    draft: bool = Field(False, description="A draft is never ready: publish again without this before you say so.")
    proof: ProofArguments | None = Field(
        None, description="For a bug fix. The host runs the command without the fix and with it. Kept once published."
    )
    screens: ScreensArguments | None = Field(
        None,
        description="For a change to a web page. The host captures it before and after, at 1280x800, without "
        "clicking or signing in. Kept once published.",
    )

    def run(self, workspace: Workspace) -> Result:
        with _held_back_if_refused(workspace):
            head, uncommitted = _export(workspace)
        return UnderCheck(call=self, head=head, uncommitted=uncommitted).deliver(workspace)


class UnderCheck(BaseModel):
    """A call, with the commits that it has handed over. It is on disk while they are checked, for the next turn."""

    call: Publish
    head: str
    uncommitted: str
    is_resumed: bool = False

    def deliver(self, workspace: Workspace) -> Result:
        with _held_back_if_refused(workspace):
            result = self._publish(workspace)
            if publication.unread_setbacks(workspace.ticket).exists():  # something moved between the read and the push
                result = self._publish(workspace)
        if result.is_error:
            raise ToolError(result.text)
        if self.uncommitted and not result.ends_turn:
            return replace(result, text=f"{result.text}\nNot committed, and so not published:\n{self.uncommitted}")
        return result

    def _publish(self, workspace: Workspace) -> Result:
        lease, (ticket, way) = workspace.lease, _read_route(workspace)
        publication.refuse_if_merged(ticket)
        assembled = submission.assemble(ticket, way, self.head)
        if _is_nothing_new(assembled.sha, way, ticket):
            if self.uncommitted:
                publication.hold_back(lease, WhyUnpublished.NOT_COMMITTED())
            raise ToolError(f"HEAD has no new commit of yours. Commit your changes, then publish.\n{self.uncommitted}")
        submission.guard(ticket, way.destination, assembled.sha)
        if way.suggests:
            return self._suggest(workspace, way, assembled.sha)
        if not ticket.branch and competitors.give_way(ticket, lease):
            return Result(GAVE_WAY, ends_turn=True)
        title, earlier = " ".join((self.call.title or "").split()), head_evidence.latest(ticket)
        text = publication.text_to_propose(ticket, title, self.call.body)
        gathered = self._check(workspace, self._asked(workspace, way, assembled.sha, earlier))
        diffs.record(ticket, way.destination, assembled.sha, lease)
        publication.publish(lease, gathered.evidence, text, draft=self.call.draft, branch=way.branch)
        if (outcome := _await_outcome(workspace, self.head, assembled)).is_error:
            return outcome
        lines = [outcome.text]
        if pull := Ticket.objects.get(id=ticket.id).open_pull_request:
            lines.append(peoples_edits.what_was_overruled(pull, title=title, body=self.call.body or ""))
        if is_futile := bool(self.uncommitted and assembled.sha == way.destination.tip):
            lines.append("No new commit went out.")
        is_seen = not self.call.screens and earlier and earlier.screens == gathered.evidence.screens
        pictures = () if is_seen or self.is_resumed else for_the_worker.pictures(gathered)
        lines.append(for_the_worker.words(gathered, with_pictures=bool(pictures)))
        return Result("\n".join(filter(None, lines)), images=pictures, shows_failure=is_futile)

    def _asked(self, workspace: Workspace, way: Route, sha: str, earlier: Evidence | None) -> Evidence:
        """Returns what is asked of the commit. What the call leaves out is as it was for the last one."""
        proof, screens = (earlier.proof_request, earlier.screens_request) if earlier else (None, None)
        if self.call.proof:
            proof = self.call.proof.request(Tree(way.destination.kept, sha), workspace.sandbox.layout)
        if self.call.screens:
            screens = self.call.screens.request()
        base, merged = gathering.bases_of(way.destination, sha)
        return Evidence(commit=sha, base=base, merged=merged, proof_request=proof, screens_request=screens)

    def _check(self, workspace: Workspace, asked: Evidence) -> Gathered:
        workspace.directory.write(UNDER_CHECK, self.model_dump_json())
        checkouts = Checkouts(workspace.sandboxes, workspace.ticket.id, "publish")
        gathered = gathering.gather(workspace.ticket, checkouts, asked, stops_at_failure=not self.call.draft)
        (workspace.directory.root / UNDER_CHECK).unlink()
        if gathered.evidence.new_failures and not self.call.draft:
            raise for_the_worker.refusal(gathered.evidence)
        return gathered

    def _suggest(self, workspace: Workspace, way: Route, sha: str) -> Result:
        theirs = way.destination.onto
        comments, rest = suggestions.of_change(way.destination.kept, head=theirs, sha=sha)
        placed = review.place(workspace, comments, commit=theirs)
        summary = "\n\n".join(filter(None, [wording.AS_SUGGESTIONS, self.call.body, rest]))
        publication.suggest(workspace.lease, summary, placed, commit=theirs)
        return Result(SUGGESTED)


@contextmanager
def _held_back_if_refused(workspace: Workspace) -> Iterator[None]:
    try:
        yield
    except KeptBack as error:
        publication.hold_back(workspace.lease, Cause(error))
        raise ToolError(f"{error}\n{error.remedy}") from error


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
