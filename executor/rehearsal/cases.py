"""Taking a rehearsal's cases, one at a time. Each step is committed by itself, so a kill repeats no finished one."""

from itertools import islice
from pathlib import Path

from django.utils import timezone

from executor.directories import WorkerDirectory, discard, empty_trash
from executor.environment.repository import Repository
from executor.environment.sandboxes import Sandboxes
from executor.environment.withheld.releases import WithheldReleases
from executor.git.bundle import borrow_from
from executor.publishing.diffs import patch_between
from executor.rehearsal import attempt, history, past_fixes, past_repository
from executor.rehearsal.examiner import Examiner, Finding
from executor.rehearsal.past_fixes import PastFix, PastFixes
from executor.workers import Worker
from executor.workspace.disk_cleanup import require_free_space
from superagent.config import store
from superagent.config.causes import Cause
from superagent.config.text import one_line, shorten
from superagent.core.ports.forge import Forge, request_behind
from superagent.core.rehearsals.causes import Activity, PassedOver, Verdict
from superagent.core.rehearsals.limits import FEWEST_PROOFS, MOST_CODE_LINES, MOST_FILES, PROOFS_PER_CASE
from superagent.core.rehearsals.models import Case, Rehearsal
from superagent.work.lease import Lease
from superagent.work.pause import require_unpaused


def note(rehearsal: Rehearsal, lease: Lease, **fields: str) -> None:
    with lease.atomic():
        Rehearsal.objects.filter(pk=rehearsal.pk).update(changed_at=timezone.now(), **fields)


class Cases:
    def __init__(
        self, rehearsal: Rehearsal, whole: Repository, forge: Forge | None, worker: Worker, root: Path, lease: Lease
    ) -> None:
        self._rehearsal, self._whole, self._forge = rehearsal, whole, forge
        self._worker, self._root, self._lease = worker, root, lease
        self._examiners = self._directory("examiner")
        borrow_from(self._examiners.kept, whole.mirror, lease)

    def take_all(self) -> None:
        """Take the latest provable fixes. Each batch goes oldest first, so that one layer leads to the next."""
        rehearsal, stored = self._rehearsal, self._rehearsal.cases
        for case in stored.filter(state=Case.State.WORKING):
            self._finish(case, self._sandboxes_for(case))
        fixes, known = PastFixes(self._whole.mirror, rehearsal.head), set(stored.values_list("commit", flat=True))
        new = (each for each in fixes.found if each.commit not in known)
        most_proofs = max(rehearsal.last * PROOFS_PER_CASE, FEWEST_PROOFS)
        while True:
            wanted = rehearsal.last - stored.exclude(state=Case.State.UNPROVEN).count()
            batch = list(islice(new, max(min(wanted, most_proofs - stored.count()), 0)))
            if batch or wanted:  # otherwise a rehearsal that has gone on has not looked at any commit
                self._note_passed_over(fixes)
            if not batch:
                return
            for fix in reversed(batch):
                self._take(fix)

    def _take(self, fix: PastFix) -> None:
        described = past_fixes.describe(self._whole.mirror, fix)
        case = Case(rehearsal=self._rehearsal, title=described.title, committed_at=described.committed_at, **vars(fix))
        self._begin(Activity.PROVING_FIX(title=case.title))
        sandboxes = self._sandboxes_for(case)
        if (proven := Examiner(case, sandboxes, self._examiners).prove()).state is Case.State.WORKING:
            case.real_patch, case.is_real_patch_cut = patch_between(self._whole.mirror, case.base, case.commit)
            self._add_request(case, described)
        self._save(case, proven)
        if proven.state is Case.State.WORKING:
            self._finish(case, sandboxes)

    def _add_request(self, case: Case, described: past_fixes.Description) -> None:
        case.request = [described.message or case.title]
        if self._forge and (issue := request_behind(self._forge, described.references, described.begun_at)):
            text = shorten(f"{issue.title}\n\n{issue.text}".strip(), past_fixes.LONGEST_MESSAGE)
            case.request, case.issue, case.issue_url = [text, *issue.comments], issue.thread, issue.url
            case.title = one_line(issue.title, past_fixes.LONGEST_TITLE)  # the commit's would give the fix away

    def _finish(self, case: Case, sandboxes: Sandboxes) -> None:
        directory = self._directory(f"case-{case.id}")
        self._begin(Activity.WORKER_AT_WORK(title=case.title))
        finding = Finding(Case.State.UNRESOLVED, Verdict.NO_COMMIT_MADE())
        if commit := attempt.make(case, self._worker, sandboxes, directory):
            self._begin(Activity.JUDGING_CASE(title=case.title))
            case.judged, (case.patch, case.is_patch_cut) = commit, patch_between(directory.kept, case.base, commit)
            finding = Examiner(case, sandboxes, self._examiners).judge(commit, directory)
        if case.ending.has(Verdict.PROVIDER_FAILED) and not case.published:
            finding = Finding(Case.State.UNJUDGED, Verdict.CUT_SHORT_BY_PROVIDER())
        self._save(case, finding)
        discard(directory.root)

    def _begin(self, activity: Cause) -> None:
        require_unpaused(self._lease)
        empty_trash()  # a command may run where no executor does that
        require_free_space(store.current().execution.min_free_mb)
        note(self._rehearsal, self._lease, activity=activity)

    def _save(self, case: Case, finding: Finding) -> None:
        self._lease.check()  # a signal that ends this process may also have ended the tests
        case.state, case.verdict, case.output = finding.state, finding.verdict, finding.output
        with self._lease.atomic():
            case.save()
            note(self._rehearsal, self._lease, activity="")

    def _sandboxes_for(self, case: Case) -> Sandboxes:
        rehearsal, execution = self._rehearsal, store.current().execution.showing(self._worker.shown)
        past = past_repository.at(case.base, self._whole, self._root / "past")
        names = [*history.remotes_of(Path(rehearsal.path)), rehearsal.path] if rehearsal.path else [past.remote.url]
        return Sandboxes(past, execution, self._lease, withheld=WithheldReleases.of(past.tree, names))

    def _note_passed_over(self, fixes: PastFixes) -> None:
        counts = fixes.passed_over.copy()
        counts[PassedOver.WITHOUT_PROOF] = self._rehearsal.cases.filter(state=Case.State.UNPROVEN).count()
        limits = {"lines": MOST_CODE_LINES, "files": MOST_FILES}
        clauses = [each(count=counts[each], **limits) for each in PassedOver if counts[each]]
        note(self._rehearsal, self._lease, passed_over=Cause(*clauses))

    def _directory(self, name: str) -> WorkerDirectory:
        return WorkerDirectory(self._root / name, f"rehearsal-{self._rehearsal.id}-{name}")
