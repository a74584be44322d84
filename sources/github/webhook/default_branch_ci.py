"""The default branch's workflows. A streak of failures is one Trigger, in a Thread of its own."""

from typing import Any

from django.db import transaction
from pydantic import BaseModel

from policy.gate import Addressing
from sources.github.causes import EventCause
from sources.github.payloads.objects import BranchRepository, Moment, RepositoryName
from sources.github.settings import settings_of
from sources.stored_channel import StoredChannel
from superagent.config.text import Text
from superagent.core import intake
from superagent.core.ports.events import Actor, Event, Message, ThreadFacts
from superagent.core.source_connection import store_state
from superagent.core.threads.models import Delivery, Source, Trigger

Outcome = Delivery.Outcome

NOBODY = Actor(id="", name="CI")
FAILURES = ("failure", "timed_out", "startup_failure")
_IN_A_KEY = "@ci/"


class CiRepository(RepositoryName):
    default_branch: Text = ""


class Run(BaseModel):
    workflow_id: int = 0
    run_number: int = 0
    name: Text = ""
    event: Text = ""
    conclusion: Text = ""
    head_branch: Text = ""
    head_sha: Text = ""
    head_repository: BranchRepository | None = None
    html_url: Text = ""
    created_at: Moment
    updated_at: Moment

    def is_on_default_branch(self, repository: CiRepository) -> bool:
        """Returns whether the run is on the repository's own default branch, not on a fork's of the same name."""
        is_foreign = self.head_repository and self.head_repository.full_name.lower() != repository.full_name.lower()
        is_own = not is_foreign and not self.event.startswith("pull_request")
        return is_own and bool(self.head_branch) and self.head_branch == repository.default_branch


class _Completed(BaseModel):
    repository: CiRepository
    workflow_run: Run


def completed_run(event: str, payload: dict[str, Any]) -> tuple[CiRepository, Run] | None:
    if (event, payload.get("action")) != ("workflow_run", "completed"):
        return None
    told = _Completed.model_validate(payload)
    return (told.repository, told.workflow_run) if told.workflow_run.is_on_default_branch(told.repository) else None


def is_heard(source: str) -> bool:
    return "ci" in settings_of(source)[0].receive_all


@transaction.atomic
def take(source: Source, repository: CiRepository, run: Run) -> tuple[Outcome, str]:
    """Notes a pass, or stores a streak's first failure. Runs go by their numbers, so repeats and delays do no harm."""
    if not is_heard(source.name):
        return Outcome.FILTERED, EventCause.CI_NOT_RECEIVED()
    passed = Source.objects.select_for_update(no_key=True).get(name=source.name).state.get("passed", {})
    last_passed = passed.get(str(run.workflow_id), -1)
    if run.conclusion == "success" and run.run_number > last_passed:
        store_state(source.name, passed=passed | {str(run.workflow_id): run.run_number})
    if run.conclusion not in FAILURES or run.run_number <= last_passed:
        return Outcome.FILTERED, EventCause.RUN_PASSED()
    workflow = f"{repository.known_as or repository.full_name}{_IN_A_KEY}{run.workflow_id}/".lower()
    if Trigger.objects.filter(source=source, key__startswith=workflow, sequence__gt=last_passed).exists():
        return Outcome.DUPLICATE, EventCause.STREAK_STORED()
    intake.take(source, _event(f"{workflow}{run.run_number}", repository, run))
    return Outcome.STORED, ""


def is_thread(key: str) -> bool:
    return _IN_A_KEY in key


def _event(key: str, repository: CiRepository, run: Run) -> Event:
    """Returns the failure's Event. It leaves out the commit's message and title, which anyone may have written."""
    title = f"The workflow {run.name!r} failed on {run.head_branch}"
    name = f"{repository.full_name} {run.name} run {run.run_number}"
    return Event(
        key=f"{key}:failed",
        thread=ThreadFacts(key, name, title, run.html_url, bool(repository.private), opening=None),
        message=Message(actor=NOBODY, text=f"{title}, at commit {run.head_sha}.", url=run.html_url, at=run.updated_at),
        scope="ci",
        addressing=Addressing.NONE,
        handle="",
        sequence=run.run_number % 2**63,
    )


class RunChannel(StoredChannel):
    """A run has no conversation. People see the pull request, and the panel has the Reports and any question."""

    def read(self, limit: int) -> list[Message]:
        return [trigger.message for trigger in self._thread.get().triggers.order_by("id")[:limit]]
