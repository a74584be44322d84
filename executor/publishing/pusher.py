"""Doing a Ticket's push. The commits may have waited long, so each attempt starts from a fresh read."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from executor.directories import mirror_directory
from executor.git import mirror, push
from executor.git.authorship import Versions
from executor.git.command import git, is_ancestor, resolve, rev_list
from executor.git.merge_trees import tree_of
from executor.publishing import diffs, route, stored_files, submission
from executor.publishing.route import Route
from superagent.core.ports.failures import Refused
from superagent.core.ports.forge import Forge, KeptBack, PushFacts, Remote
from superagent.core.tickets import locking
from superagent.core.tickets.lifecycle import head_evidence
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.speech import wording
from superagent.core.tickets.turn import push_target
from superagent.work.lease import Lease

QUICK_RETRIES = 2  # when the branch moves between the read and the push
AGAIN = "Call `publish` again."

Record = Callable[[PushFacts], None]


class GitPusher:
    def push(self, ticket_id: int, lease: Lease, *, branch: str, sha: str, record: Record) -> None:
        for _ in range(QUICK_RETRIES):
            with suppress(push.BranchMoved):
                return _Attempt(ticket_id, lease, record).run(branch, sha)
        return _Attempt(ticket_id, lease, record).run(branch, sha)

    def store_files(self, forge: Forge, files: Mapping[str, bytes]) -> str:
        return stored_files.store(forge.remote(pushing=True), forge.committer(), files)


class _Attempt:
    def __init__(self, ticket_id: int, lease: Lease, record: Record) -> None:
        self._ticket, self._lease, self._record = Ticket.objects.get(id=ticket_id), lease, record
        self._forge = self._ticket.mandate.forge()

    def run(self, branch: str, guarded: str) -> None:
        ticket, reading = self._ticket, self._forge.remote()
        mirror.refresh(mirror_directory(ticket.mandate.place_of_work), reading, self._lease)
        way = route.read(ticket, reading, self._lease)
        if not resolve(way.destination.kept, guarded):
            raise Refused(wording.COMMITS_LOST)
        if way.suggests or ticket.branch != branch:
            raise KeptBack(wording.WhyUnpublished.TARGET_CHANGED(), AGAIN)
        remote, sha = self._forge.remote(pushing=True), submission.assemble(ticket, way, guarded).sha
        if way.fork and ticket.pull_branch:
            self._push_to_fork(way, route.remote_of(way.fork, remote), sha, guarded)
        elif branch == remote.default_branch:
            raise Refused(wording.DEFAULT_BRANCH)
        else:
            try:
                self._push(way, remote, sha, guarded)
            except push.WorkflowsRefused as error:
                self._push_with_base_merged(way, remote, sha, error)

    def _push(self, way: Route, remote: Remote, sha: str, guarded: str, *, remedy: str = AGAIN) -> None:
        to = way.destination
        if sha == to.tip:
            return
        if sha != guarded:
            if is_ancestor(to.kept, sha, to.base):  # pushing it would empty the branch, or open nothing
                raise KeptBack(wording.WhyUnpublished.TARGET_CHANGED(), AGAIN)
            submission.guard(self._ticket, to, sha)
            self._carry_evidence(way, sha, guarded, remedy)
            diffs.record(self._ticket, to, sha, self._lease)
        own = Versions(to.kept).own().intersection(rev_list(to.kept, [sha], without=[to.base]))
        rewrites = bool(to.tip and not is_ancestor(to.kept, to.tip, sha))
        self._record(PushFacts(sha, to.tip or "", rewrites, tuple(sorted(own))))
        push.push(to.kept, remote, branch=way.branch, sha=sha, expected=to.tip)
        if not (way.fork and self._ticket.pull_branch):
            mirror.record_push(to.mirror, to.kept, way.branch, sha, self._lease)

    def _carry_evidence(self, way: Route, sha: str, checked: str, remedy: str) -> None:
        """What was found of one commit holds for another only if that has the same files. Raises KeptBack."""
        if not (row := self._ticket.checked_commits.filter(commit=checked).first()):
            return  # the push was queued before the upgrade that brought verification
        kept = way.destination.kept
        if row.record.has_findings and tree_of(kept, sha) != tree_of(kept, checked):
            raise KeptBack(wording.WhyUnpublished.TARGET_CHANGED(), remedy)
        with self._lease.atomic(), locking.changing(self._ticket.id) as ticket:
            head_evidence.store(ticket, row.record.model_copy(update={"commit": sha}))

    def _push_to_fork(self, way: Route, remote: Remote, sha: str, guarded: str) -> None:
        """The team can do nothing about a fork's rules, so after any refusal the change takes another route."""
        try:
            self._push(way, remote, sha, guarded)
        except KeptBack:
            raise
        except Refused as error:
            beside = push_target.PushTarget(self._ticket.base_branch, why_separate=wording.WhySeparate.FORK_REFUSED())
            push_target.record(self._ticket, self._lease, beside, sha=self._ticket.base_sha, note="")
            raise KeptBack(wording.WhyUnpublished.TARGET_CHANGED(), AGAIN) from error

    def _push_with_base_merged(self, way: Route, remote: Remote, sha: str, refusal: push.WorkflowsRefused) -> None:
        """Work round a refusal over workflows that only the base has changed."""
        to = way.destination
        new = (sha, "--not", to.base, *filter(None, [to.tip]))
        if git(to.kept, "log", "--no-merges", "--full-history", "--format=%H", *new, "--", push.WORKFLOWS):
            raise refusal
        if not is_ancestor(to.kept, to.base, sha):
            with suppress(push.WorkflowsRefused):
                merged, remedy = submission.merge_base_into(sha, self._ticket, way), submission.MERGE
                return self._push(way, remote, merged, sha, remedy=remedy.format(fetch=way.fetch, onto=to.base))
        raise Refused(wording.WORKFLOWS_DIFFER.format(base=self._ticket.base_branch)) from refusal
