"""Doing a Ticket's push. The commits may have waited long, so each attempt starts from a fresh read."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from executor.directories import TicketDirectory, mirror_directory
from executor.git import mirror, push
from executor.git.command import git, is_ancestor, resolve
from executor.publishing import diffs, route, submission
from executor.publishing.route import Route
from superagent.core.ports.failures import Refused
from superagent.core.ports.forge import KeptBack, Remote
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.speech import wording
from superagent.core.tickets.turn import push_target
from superagent.work.lease import Lease

QUICK_RETRIES = 2  # when the branch moves between the read and the push
AGAIN = "Call `publish` again."

Record = Callable[[str, str], None]


class GitPusher:
    def push(self, ticket_id: int, lease: Lease, *, branch: str, sha: str, record: Record) -> None:
        if not resolve(TicketDirectory(ticket_id).kept, sha):
            raise Refused(wording.COMMITS_LOST)
        for _ in range(QUICK_RETRIES):
            with suppress(push.BranchMoved):
                return _Attempt(ticket_id, lease, record).run(branch, sha)
        return _Attempt(ticket_id, lease, record).run(branch, sha)


class _Attempt:
    def __init__(self, ticket_id: int, lease: Lease, record: Record) -> None:
        self._ticket, self._lease, self._record = Ticket.objects.get(id=ticket_id), lease, record
        self._forge = self._ticket.mandate.forge()

    def run(self, branch: str, guarded: str) -> None:
        ticket, reading = self._ticket, self._forge.remote()
        mirror.refresh(mirror_directory(ticket.mandate.place_of_work), reading, self._lease)
        way = route.read(ticket, reading, self._lease)
        if way.suggests or ticket.branch != branch:
            raise KeptBack(wording.WhyUnpublished.TARGET_CHANGED(), AGAIN)
        remote = self._forge.remote(pushing=True)
        if way.fork and ticket.pull_branch:
            remote = replace(remote, url=way.fork.url, may_lag=False)
        elif branch == remote.default_branch:
            raise Refused(wording.DEFAULT_BRANCH)
        sha = submission.assemble(ticket, way, guarded).sha
        try:
            self._push(way, remote, sha, guarded)
        except push.WorkflowsRefused as error:
            self._push_with_base_merged(way, remote, sha, error)
        except push.NoWriteAccess as error:
            if not (way.fork and ticket.pull_branch):
                raise
            beside = push_target.PushTarget(ticket.base_branch, why_separate=wording.WhySeparate.FORK_REFUSED())
            push_target.record(ticket, self._lease, beside, sha=ticket.base_sha, note="")
            raise KeptBack(wording.WhyUnpublished.TARGET_CHANGED(), AGAIN) from error

    def _push(self, way: Route, remote: Remote, sha: str, guarded: str) -> None:
        to = way.destination
        if sha == to.tip:
            return
        if sha != guarded:
            submission.guard(self._ticket, to, sha)
            diffs.record(self._ticket, to, sha, self._lease)
        self._record(sha, to.tip if to.tip and not is_ancestor(to.kept, to.tip, sha) else "")
        push.push(to.kept, remote, branch=way.branch, sha=sha, expected=to.tip)

    def _push_with_base_merged(self, way: Route, remote: Remote, sha: str, refusal: push.WorkflowsRefused) -> None:
        """Work round a refusal over workflows that only the base has changed."""
        to = way.destination
        new = (sha, "--not", to.base, *filter(None, [to.tip]))
        if git(to.kept, "log", "--no-merges", "--full-history", "--format=%H", *new, "--", push.WORKFLOWS):
            raise refusal
        if not is_ancestor(to.kept, to.base, sha):
            with suppress(push.WorkflowsRefused):
                return self._push(way, remote, submission.merge_base_into(sha, self._ticket, way), sha)
        raise Refused(wording.WORKFLOWS_DIFFER.format(base=self._ticket.base_branch)) from refusal
