"""Test runs of each repository's own tests: asking for one, and what the last one showed."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from django.db import transaction
from django.utils.translation import gettext

from executor.environment import setup_status
from executor.models import Setup
from executor.setup_plan import CommandResult
from sources.operator.messages import workplaces
from superagent.config import store
from superagent.config.fields import gettext_noop as _
from superagent.core.declined import Declined
from superagent.ops.configuration import documents
from superagent.work.lease import RowlessLease
from superagent.work.models import Work


class Outcome(StrEnum):
    """How a test run ended. Among several repositories' outcomes, the outcome that is listed first stands for all."""

    RUNNING = "running"
    NOT_SET_UP = "not_set_up"
    FAILED = "failed"
    OUT_OF_TIME = "out_of_time"
    UNTESTED = "untested"
    PASSED = "passed"
    NONE_FOUND = "none_found"


SENTENCES = {
    Outcome.RUNNING: _("Its tests are being tried, or wait for a free slot."),
    Outcome.NOT_SET_UP: _("It could not be set up, so its tests did not run."),
    Outcome.FAILED: _("Its tests did not pass on the default branch."),
    Outcome.OUT_OF_TIME: _("Its tests were still running at the time limit."),
    Outcome.UNTESTED: _("Its tests have not been tried with this set-up and these settings."),
    Outcome.PASSED: _("Its tests ran and passed."),
    Outcome.NONE_FOUND: _("No tests were found."),
}


@dataclass(frozen=True)
class TestRunStatus:
    source: str
    setup: Setup
    outcome: Outcome
    error: str = ""  # why a test run that was asked for has to be repeated

    @property
    def sentence(self) -> str:
        return gettext(SENTENCES[self.outcome])

    @property
    def test_results(self) -> list[CommandResult]:
        """The results of the test commands, or an empty list if they no longer count."""
        return [] if self.outcome is Outcome.UNTESTED else self.setup.test_results


def statuses(sources: Sequence[str]) -> list[TestRunStatus]:
    """Returns each Source's set-up and test run. A result counts only while its settings are unchanged."""
    # Read first: a test run stores its result before its work goes.
    asked = dict(Work.objects.filter(kind="setup", key__in=sources).values_list("key", "error"))
    stored, document = Setup.objects.in_bulk(sources), store.current().document
    setups = {name: stored.get(name) or Setup(source_id=name) for name in sources}
    return [
        TestRunStatus(name, setup, Outcome.RUNNING if name in asked else _outcome(setup, document), asked.get(name, ""))
        for name, setup in setups.items()
    ]


@transaction.atomic
def request_test_run(source: str) -> None:
    """Have an executor try the tests. Raises Declined."""
    _start_over(source)
    setup_status.request_test_run(source)


@transaction.atomic
def request_rebuild(source: str) -> None:
    """Have an executor set the repository up from nothing, and then try the tests. Raises Declined."""
    _start_over(source)
    setup_status.request_rebuild(source)


def run_now(source: str) -> TestRunStatus:
    """Run the tests here, which needs the sandbox and the work volume. Raises Declined, or what the executor raises."""
    from executor import project_tests  # not for the web process

    _start_over(source)
    setup = project_tests.run(source, RowlessLease("probe"))
    return TestRunStatus(source, setup, _outcome(setup, store.current().document))


def _start_over(source: str) -> None:
    """Forget the last result, and note the settings that the next one will be for."""
    if source not in workplaces():
        raise Declined(gettext("Only a repository whose Source is switched on can be set up."))
    basis = _basis(source, store.current().document)
    Setup.objects.update_or_create(source_id=source, defaults={"tests": None, "tests_basis": basis})


def _basis(source: str, document: store.Document) -> str:
    read = [("sources", source), ("registries",), ("execution", "sandbox"), ("execution", "read_only_paths")]
    return documents.fingerprint_of_tables(document, read)


def _outcome(setup: Setup, document: store.Document) -> Outcome:
    if setup.tests_basis != _basis(setup.source_id, document):
        return Outcome.UNTESTED
    if setup.tests is None:
        return Outcome.NOT_SET_UP if setup.state == Setup.State.FAILED else Outcome.UNTESTED
    codes = {each.code for each in setup.test_results}
    if codes - {0, None}:
        return Outcome.FAILED
    if None in codes:
        return Outcome.OUT_OF_TIME
    return Outcome.PASSED if codes else Outcome.NONE_FOUND
