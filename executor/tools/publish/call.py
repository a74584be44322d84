"""One call of `publish`, from its arguments to its result."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from pydantic import BaseModel, Field

from executor.evidence import for_the_worker, gathering
from executor.evidence.checkouts import Checkouts
from executor.evidence.gathering import Gathered
from executor.git.authorship import Versions
from executor.git.command import is_ancestor
from executor.git.tree import Tree
from executor.publishing import diffs, submission, suggestions
from executor.publishing.route import Route
from executor.tools import review
from executor.tools.publish.evidence_arguments import ProofArguments, ScreensArguments
from executor.tools.publish.export import take_commits
from executor.tools.publish.outcome import await_outcome, read_route
from executor.tools.tool import Result, Tool, ToolError
from executor.workspace.ready_clone import TicketWorkspace
from superagent.config.causes import Cause
from superagent.config.text import Text
from superagent.core.ports.forge import KeptBack
from superagent.core.tickets.evidence_record import Evidence
from superagent.core.tickets.lifecycle import head_evidence, peoples_edits
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.speech import wording
from superagent.core.tickets.speech.wording import WhyUnpublished
from superagent.core.tickets.turn import competitors, publication

UNDER_CHECK = "under_check.json"
NOTHING_NEW = "HEAD has no new commit of yours. Commit your changes, then publish.\n{uncommitted}"
NOT_COMMITTED = "Not committed, and so not published:\n{uncommitted}"
GAVE_WAY = "Nothing was published: someone else has an open pull request for this issue. Your commits are kept."
SUGGESTED = (
    "Nothing was pushed, because you may not push to this fork. Your change will be posted as suggestions in one "
    "review, which is the request's answer. Report `ready`, which posts nothing more."
)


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

    def run(self, workspace: TicketWorkspace) -> Result:
        with _held_back_if_refused(workspace):
            head, uncommitted = take_commits(workspace)
        return UnderCheck(call=self, head=head, uncommitted=uncommitted).deliver(workspace)


class UnderCheck(BaseModel):
    """A call, with the commits that it has handed over. It is on disk while they are checked, for the next turn."""

    call: Publish
    head: str
    uncommitted: str
    is_resumed: bool = False

    def deliver(self, workspace: TicketWorkspace) -> Result:
        with _held_back_if_refused(workspace):
            result = self._publish(workspace)
            if publication.unread_setbacks(workspace.ticket).exists():  # something moved between the read and the push
                result = self._publish(workspace)
        if result.is_error:
            raise ToolError(result.text)
        if self.uncommitted and not result.ends_turn:
            return replace(result, text=f"{result.text}\n{NOT_COMMITTED.format(uncommitted=self.uncommitted)}")
        return result

    def _publish(self, workspace: TicketWorkspace) -> Result:
        lease, (ticket, way) = workspace.lease, read_route(workspace)
        publication.refuse_if_merged(ticket)
        assembled = submission.assemble(ticket, way, self.head)
        if _is_nothing_new(assembled.sha, way, ticket):
            if self.uncommitted:
                publication.hold_back(lease, WhyUnpublished.NOT_COMMITTED())
            raise ToolError(NOTHING_NEW.format(uncommitted=self.uncommitted))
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
        if (outcome := await_outcome(workspace, self.head, assembled)).is_error:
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

    def _asked(self, workspace: TicketWorkspace, way: Route, sha: str, earlier: Evidence | None) -> Evidence:
        """Returns what is asked of the commit. What the call leaves out is as it was for the last one."""
        proof, screens = (earlier.proof_request, earlier.screens_request) if earlier else (None, None)
        if self.call.proof:
            proof = self.call.proof.request(Tree(way.destination.kept, sha), workspace.sandbox.layout)
        if self.call.screens:
            screens = self.call.screens.request()
        base, merged = gathering.bases_of(way.destination, sha)
        return Evidence(commit=sha, base=base, merged=merged, proof_request=proof, screens_request=screens)

    def _check(self, workspace: TicketWorkspace, asked: Evidence) -> Gathered:
        workspace.directory.write(UNDER_CHECK, self.model_dump_json())
        checkouts = Checkouts(workspace.sandboxes, workspace.directory, "publish")
        gathered = gathering.gather(workspace.ticket, checkouts, asked, stops_at_failure=not self.call.draft)
        (workspace.directory.root / UNDER_CHECK).unlink()
        if gathered.evidence.new_failures and not self.call.draft:
            raise for_the_worker.refusal(gathered.evidence)
        return gathered

    def _suggest(self, workspace: TicketWorkspace, way: Route, sha: str) -> Result:
        theirs = way.destination.onto
        comments, rest = suggestions.of_change(way.destination.kept, head=theirs, sha=sha)
        placed = review.place(workspace, comments, commit=theirs)
        summary = "\n\n".join(filter(None, [wording.AS_SUGGESTIONS, self.call.body, rest]))
        publication.suggest(workspace.lease, summary, placed, commit=theirs)
        return Result(SUGGESTED)


@contextmanager
def _held_back_if_refused(workspace: TicketWorkspace) -> Iterator[None]:
    try:
        yield
    except KeptBack as error:
        publication.hold_back(workspace.lease, Cause(error))
        raise ToolError(f"{error}\n{error.remedy}") from error


def _is_nothing_new(sha: str, way: Route, ticket: Ticket) -> bool:
    to = way.destination
    is_as_found = sha == to.onto and not ticket.open_pull_request and sha not in Versions(to.kept).own()
    return is_as_found or is_ancestor(to.kept, sha, to.base)
