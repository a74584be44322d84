"""A case, as either Executor's loop sees it. The worker has a Ticket's prompts and tools, and none reaches outside."""

import time
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial

from django.db.models import F

from executor.context.history import History, StepStore
from executor.context.task import Task
from executor.evidence import for_the_worker, gathering
from executor.evidence.checkouts import Checkouts
from executor.git.command import is_ancestor
from executor.git.tree import Tree
from executor.llm.metered_calls import Llm, open_llm
from executor.llm.reservations import Payer
from executor.tools import speech
from executor.tools.catalogue import guarded
from executor.tools.publish.call import NOT_COMMITTED, NOTHING_NEW, Publish
from executor.tools.publish.export import take_commits
from executor.tools.thread_pages import as_json
from executor.tools.tool import CloneTool, Result, Tool, ToolError
from executor.workspace.workspace import Workspace
from superagent.config.causes import Cause
from superagent.config.redaction import redact
from superagent.core.ports.forge import KeptBack
from superagent.core.rehearsals.budget import CaseBudget
from superagent.core.rehearsals.causes import Verdict
from superagent.core.rehearsals.models import Case
from superagent.core.tickets.evidence_record import Evidence
from superagent.core.tickets.spend_caps import Share
from superagent.core.tickets.stage import Status

REQUESTER = "a maintainer"
NOBODY_ANSWERS = "Nobody is there to answer a question, so decide yourself what is open."
FOR_AN_ISSUE = f"Resolve the issue. {NOBODY_ANSWERS}"
FOR_A_MESSAGE = f"The request reads like a commit's message, but its change has yet to be made. {NOBODY_ANSWERS}"
OUT_OF_REACH = "This work has no thread, pull request or check to reach. Your Mandate holds all that was said."
ACCEPTED = "The commits are accepted for review. You can report now."
NO_SCREENS = "No screens are taken for this work."


@dataclass(frozen=True)
class CaseWorkspace(Workspace):
    notes: list[str] = field(default_factory=list)  # that the worker has not read

    def tell_worker(self, note: str) -> None:
        self.notes.append(note)

    def has_news(self) -> bool:
        return False

    def is_publishing(self) -> bool:
        return False


class CaseTask(Task):
    workspace: CaseWorkspace

    def __init__(self, case: Case, workspace: CaseWorkspace) -> None:
        self.workspace, self._case, self._lease = workspace, case, workspace.lease
        self._timed_until = time.monotonic()

    def open_llm(self) -> AbstractContextManager[Llm]:
        """Like work that nobody asked for, it leaves half of the day's cap to people's requests."""
        return open_llm("rehearsal", self._lease, Payer(Share.INFERRED, budget=CaseBudget(self._case)))

    def history(self, delegated: str = "") -> History:
        return History(self._lease, StepStore(self._case.history, on_result=self._add_time), delegated)

    def perform(self, tool: Tool) -> Result:
        return guarded(partial(self._run, tool))

    def briefing(self) -> str:
        case, repository = self._case, self.workspace.repository
        request, *comments = case.request
        facts = {
            "ticket": case.title,
            "scope": FOR_AN_ISSUE if case.issue else FOR_A_MESSAGE,
            "strength": "explicit",
            "requested_by": REQUESTER,
            "base_branch": repository.remote.default_branch,
            **({"thread": case.issue} if case.issue else {}),
            "repository": repository.workplace.repository,
            "requests": [{"text": request}],
            **({"conversation": [{"listed": False, "text": each} for each in comments]} if comments else {}),
        }
        return f"Your Mandate:\n{as_json(facts)}"

    def directions(self) -> str:
        return ""

    def begin(self, history: History) -> None:
        if not history:
            history.add_text(self.briefing())

    def read_inputs(self, history: History) -> bool:
        notes, self.workspace.notes[:] = list(self.workspace.notes), []
        for note in notes:
            history.add_text_once(f"A note from the host:\n{note}")
        return bool(notes)

    def has_urgent(self) -> bool:
        return bool(self.workspace.notes)

    def require_stops_checked(self) -> None:
        """Nobody writes to a case."""

    def owes_report(self) -> bool:
        return True

    def end_without_report(self) -> None:
        self.end(Verdict.WORKER_FELL_SILENT())

    def lift_waiting(self) -> None:
        """A case stores no Report but its last."""

    def end_waiting(self) -> None:
        self.end(Verdict.WORKER_FELL_SILENT())

    def end(self, why: Cause, **report: str) -> None:
        self._store(has_ended=True, ending=why, **report)

    def _run(self, tool: Tool) -> Result:
        """A tool that is not named here is not run, so a new one cannot reach a Thread or a lesson by oversight."""
        match tool:
            case CloneTool():
                return tool.run(self.workspace)
            case Publish():
                return self._publish(tool)
            case speech.Report():
                return self._report(tool)
            case speech.Acknowledge() | speech.Reply():
                return Result("Noted.")
        raise ToolError(OUT_OF_REACH)

    def _publish(self, call: Publish) -> Result:
        """Check the commit as for a Ticket, since a worker learns from a refusal. Nothing is pushed."""
        workspace, base = self.workspace, self._case.base
        try:
            head, uncommitted = take_commits(workspace)
            if is_ancestor(workspace.repository.mirror, head, base):
                raise ToolError(NOTHING_NEW.format(uncommitted=uncommitted))
            tree = Tree(workspace.directory.kept, head)
            proof = call.proof.request(tree, workspace.sandbox.layout) if call.proof else None
            checkouts = Checkouts(workspace.sandboxes, workspace.directory, "publish")
            asked = Evidence(commit=head, base=base, proof_request=proof)
            evidence = gathering.check(checkouts, asked, stops_at_failure=not call.draft)
            if evidence.new_failures and not call.draft:
                raise for_the_worker.refusal(evidence)
        except KeptBack as error:
            self._store(published="")
            raise ToolError(f"{error}\n{error.remedy}") from error
        self._store(published=head)
        found = for_the_worker.words(gathering.Gathered(evidence), with_pictures=False)
        left = NOT_COMMITTED.format(uncommitted=uncommitted) if uncommitted else ""
        return Result("\n".join(filter(None, [ACCEPTED, found, NO_SCREENS if call.screens else "", left])))

    def _report(self, call: speech.Report) -> Result:
        if call.waits_for_jobs(self.workspace):
            return speech.WAITING
        if Status(call.status) is Status.PROGRESS and not call.asked:
            return Result("Reported.")
        said = redact("\n\n".join(filter(None, [call.summary.strip(), (call.caveat or "").strip(), call.asked])))
        self.end(Verdict.WORKER_ASKED() if call.asked else Cause(), status=call.status, summary=said)
        return Result("Reported.", ends_turn=True)

    def _store(self, **fields: object) -> None:
        self._lease.check()  # a signal that ends this process may also have ended what the worker ran
        with self._lease.atomic():
            Case.objects.filter(id=self._case.id).update(**fields)
            self._add_time()

    def _add_time(self) -> None:
        since, self._timed_until = self._timed_until, time.monotonic()
        Case.objects.filter(id=self._case.id).update(seconds=F("seconds") + (self._timed_until - since))
