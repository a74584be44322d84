"""A worker's attempt at one case, from its clone to the commit that is to be judged."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from executor.acp.failures import AgentFailure
from executor.directories import WorkerDirectory
from executor.environment import checkout, worker_description
from executor.environment.layers import home_directory
from executor.environment.sandboxes import Sandboxes
from executor.git.command import is_ancestor
from executor.llm.failures import Fault, ModelFailure
from executor.locks import exclusive
from executor.rehearsal.case_task import CaseTask, CaseWorkspace
from executor.sandbox.session import OperationFailed, SandboxDied
from executor.tools.publish.export import take_commits
from executor.workers import Worker
from executor.workspace import services_command
from superagent.config.causes import Cause
from superagent.config.redaction import fit_to_store
from superagent.core.ports.forge import KeptBack
from superagent.core.rehearsals.budget import RehearsalMustEnd
from superagent.core.rehearsals.causes import RehearsalCause, Verdict
from superagent.core.rehearsals.models import Case
from superagent.core.tickets.models import BRANCH_PREFIX
from superagent.core.tickets.spend_caps import TicketCapReached
from superagent.core.tickets.turn.turns import RECOVERY_NOTE
from superagent.work.claim import MOST_CRASHES

BRANCH = f"{BRANCH_PREFIX}work"


class WorkerUnusable(Exception):
    """The worker failed before its first step, which is the fault of the settings and would repeat for every case."""


def make(case: Case, worker: Worker, sandboxes: Sandboxes, directory: WorkerDirectory) -> str:
    """Let the worker begin or go on. Returns the commit that it published, or else its HEAD if that is new."""
    for _ in range(MOST_CRASHES):
        with suppress(SandboxDied), _open(case, worker, sandboxes, directory) as task:
            if not case.has_ended:
                _work(case, worker, task)
            case.refresh_from_db()
            return case.published or _head(case, task.workspace)
        sandboxes.lease.check()
        case.refresh_from_db()
    case.ending = Verdict.SANDBOX_KEPT_DYING()
    return case.published


def _work(case: Case, worker: Worker, task: CaseTask) -> None:
    try:
        worker.work(task)
    except RehearsalMustEnd:
        raise
    except (TicketCapReached, ModelFailure, AgentFailure) as error:
        why = fit_to_store(Cause(error, error.detail if isinstance(error, AgentFailure) else ""))
        if not Case.objects.filter(id=case.id, steps__gt=0).exists():
            raise WorkerUnusable(Cause(RehearsalCause.WORKER_NOT_STARTED(), why)) from error
        is_the_providers = isinstance(error, ModelFailure) and error.fault not in {Fault.TOO_LONG, Fault.LIMIT}
        task.end(Cause(Verdict.PROVIDER_FAILED(), why) if is_the_providers else why)


def _head(case: Case, workspace: CaseWorkspace) -> str:
    with suppress(KeptBack, OperationFailed):  # the worker has broken its clone
        head, _ = take_commits(workspace)
        return "" if is_ancestor(workspace.repository.mirror, head, case.base) else head
    return ""


@contextmanager
def _open(case: Case, worker: Worker, sandboxes: Sandboxes, directory: WorkerDirectory) -> Iterator[CaseTask]:
    lease = sandboxes.lease
    with exclusive(directory.lock_file, lease):  # the sandbox of a run that was killed may not have ended yet
        is_new = not directory.is_ready
    if is_new:
        _forget_lost_work(case, sandboxes)
    environment = (home_directory.make if is_new else home_directory.environment_of)(directory, sandboxes)
    with sandboxes.for_work(directory, environment, host_ports=worker.host_ports) as sandbox:
        surroundings = worker_description.describe(environment, sandboxes)
        workspace = CaseWorkspace(lease, directory, sandbox, sandboxes, surroundings)
        if is_new:
            home_directory.check_out(sandbox, directory, sandboxes, branch=BRANCH, base=case.base)
            if absent := checkout.note_on_what_is_absent(sandbox):
                workspace.tell_worker(absent)
            lease.check()
            directory.mark_ready()
        elif case.steps:
            workspace.tell_worker(RECOVERY_NOTE)
        if (command := sandboxes.repository.settings.services) and (failure := services_command.run(sandbox, command)):
            workspace.tell_worker(failure)
        yield CaseTask(case, workspace)


def _forget_lost_work(case: Case, sandboxes: Sandboxes) -> None:
    """Without its directory the worker starts over. What it had spent still counts against the rehearsal's limit."""
    fresh = dict.fromkeys(["ending", "status", "summary", "published"], "")
    spent = dict.fromkeys(["micro_usd", "tokens", "steps", "seconds"], 0)
    with sandboxes.lease.atomic():
        case.history.all().delete()
        Case.objects.filter(id=case.id).update(has_ended=False, **fresh, **spent)
    case.refresh_from_db()
