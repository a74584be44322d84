"""The probes that `superagent doctor` runs, each of which tries one part of the installation for real."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from django.conf import settings
from django.db import connection

from executor import probes as executor_probes
from executor.environment.setup import commands
from executor.sandbox.bubblewrap import CannotStart
from executor.sandbox.session import SandboxDied
from executor.setup_plan import CommandResult
from sources.operator.messages import workplaces
from superagent.config import store
from superagent.config.causes import Cause
from superagent.config.schema import RepositorySettings
from superagent.config.text import one_line
from superagent.core.causes import ProbeCause
from superagent.core.ports.diagnostics import Grade, ProbeFinding, ProbeTopic, diagnostics_of, title_of
from superagent.core.ports.failures import OutsideError
from superagent.core.ports.source_kind import source_kind
from superagent.ops.health import database_probe, system_problems
from superagent.ops.setup import checklist_probes, network_probe, project_tests
from superagent.ops.setup.project_tests import Outcome

FEWEST_FREE_CONNECTIONS = 25  # a burst of work opens about this many at once
TEST_REMEDIES = {
    Outcome.NOT_SET_UP: "Read the log on the Source's page, and correct sources.{source}.prepare if it is set.",
    Outcome.FAILED: (
        "The Source's page has the output. If they pass for you, give sources.{source} what they lack, with env, path, "
        "services or prepare."
    ),
    Outcome.OUT_OF_TIME: "To see their end, raise sources.{source}.prepare_timeout_seconds.",
    Outcome.UNTESTED: "The set-up or its settings changed meanwhile. Run this again.",
    Outcome.NONE_FOUND: "If there are some, say in the repository's AGENTS.md how a worker runs them.",
}


def all_probes() -> dict[str, Callable[[], Iterable[ProbeFinding]]]:
    """Returns each probe under its label, in the order in which they run."""
    kinds = checklist_probes.repository_kinds()
    chats = [each for each in settings.SOURCE_KINDS if source_kind(each).is_chat]
    return {
        "sandbox": _sandbox,
        "git": _git,
        "browser": _browser,
        "disk": _disk,
        "database": _database,
        "network": network_probe.findings,
        "model": checklist_probes.model,
        "agent": _agents,
        **{title_of(kind): partial(checklist_probes.access, kind) for kind in kinds},
        "allowed list": _allowed,
        "branch protection": partial(checklist_probes.each_source, ProbeTopic.PROTECTION, *kinds),
        "CI": partial(checklist_probes.each_source, ProbeTopic.CHECKS, *kinds),
        "chat": partial(checklist_probes.each_source, ProbeTopic.ACCESS, *chats),
        "webhook": lambda: (each for kind in settings.SOURCE_KINDS for each in diagnostics_of(kind).probe_webhooks()),
        "system": _system,
        "tests": _tests,  # last, as it can take minutes
    }


def _allowed() -> Iterator[ProbeFinding]:
    """Probe the allowed lists. Having none is a warning, as operators can ask, and so is what another probe fails."""
    for each in checklist_probes.allowed():
        is_warning = any(map(Cause(each.detail).has, [ProbeCause.NOBODY_ALLOWED, ProbeCause.NOT_TRIED]))
        yield replace(each, grade=Grade.WARNING) if is_warning else each


def _sandbox() -> Iterator[ProbeFinding]:
    if store.current().execution.sandbox == "none":
        yield ProbeFinding(Grade.WARNING, 'Workers can read every secret here. Set execution.sandbox to "bubblewrap".')
    elif why := executor_probes.why_sandbox_fails():
        yield ProbeFinding(Grade.FAILED, f"{why.rstrip('.')}. Under compose, run this in the executor.")
    else:
        yield ProbeFinding(Grade.OK, "It ran git, and cannot see the state directory.")


def _git() -> Iterator[ProbeFinding]:
    why = executor_probes.why_git_fails()
    yield ProbeFinding(Grade.FAILED if why else Grade.OK, why or "It is new enough.")


def _browser() -> Iterator[ProbeFinding]:
    """Probe the browser once for each different `path`. Without one, Tickets go on without screens."""
    remedy = (
        "Pull requests get no screens until the executor has one. Install Debian's package chromium, or put the "
        "directory of another Chromium build in a Source's path. Ubuntu's snap does not start in the sandbox."
    )
    for path in dict.fromkeys([each.path for each in _repository_settings()] or [()]):
        why = executor_probes.why_browser_fails(path)
        detail = f"{why} {remedy}" if why else "It made a picture in the sandbox."
        yield ProbeFinding(Grade.WARNING if why else Grade.OK, detail)


def _repository_settings() -> list[RepositorySettings]:
    kinds = checklist_probes.sources_of(*checklist_probes.repository_kinds())
    ports = {name: source_kind(kind) for name, kind in kinds.items()}
    return [port.forge(port.workplace(name, "")).settings for name, port in ports.items()]


def _disk() -> Iterator[ProbeFinding]:
    floor = store.current().execution.min_free_mb
    settings.WORK_DIRECTORY.mkdir(parents=True, exist_ok=True)
    free = shutil.disk_usage(settings.WORK_DIRECTORY).free >> 20
    found = f"{settings.WORK_DIRECTORY} has {free:,} MB free."
    if free < floor:
        remedy = "Free some, or lower execution.min_free_mb."
        yield ProbeFinding(Grade.FAILED, f"{found} Turns wait for {floor:,}. {remedy}")
    else:
        yield ProbeFinding(Grade.OK, found)


def _database() -> Iterator[ProbeFinding]:
    if problem := next(system_problems.in_database(), None):
        grade = Grade.FAILED if database_probe.why_unwritable() else Grade.WARNING
        yield ProbeFinding(grade, f"{problem.what} {problem.remedy}")
    elif connection.vendor == "postgresql":
        yield from _connections()
    else:
        yield ProbeFinding(Grade.OK, "It can be written.")


def _connections() -> Iterator[ProbeFinding]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT sum(numbackends), current_setting('max_connections')::int FROM pg_stat_database")
        used, allowed = cursor.fetchone()
    found = f"{used} of PostgreSQL's {allowed} connections are in use."
    if allowed - used < FEWEST_FREE_CONNECTIONS:
        yield ProbeFinding(Grade.WARNING, f"{found} Raise max_connections: a role can take up to 40.")
    else:
        yield ProbeFinding(Grade.OK, found)


def _agents() -> Iterator[ProbeFinding]:
    execution = store.current().execution
    agents = map(execution.agent_for, _repository_settings())
    wanted = [*filter(None, agents), *([execution] if execution.executor == "acp" else [])]
    for name, keys in {each.acp_preset or " ".join(each.acp_command): each for each in wanted}.items():
        why = executor_probes.why_agent_fails(keys)
        detail = why or "It reached the model and called a tool."
        yield ProbeFinding(Grade.FAILED if why else Grade.OK, f"{name}: {detail}")


def _system() -> Iterator[ProbeFinding]:
    """Warn of the problems that no other probe covers. None is a failure, as the roles need not be running yet."""
    tried = {each.key for each in (*system_problems.in_settings(), *system_problems.in_database())}
    shown = [each for each in system_problems.problems() if each.key not in tried]
    yield from (ProbeFinding(Grade.WARNING, f"{each.what} {each.remedy}") for each in shown)
    if not shown:
        yield ProbeFinding(Grade.OK, "Every role is alive, and the panel shows no other problem.")


def _tests() -> Iterator[ProbeFinding]:
    """Run each repository's tests. The result is never a failure: Tickets go on whether or not the tests run."""
    for name in workplaces():
        try:
            yield _graded_tests(project_tests.run_now(name))
        except (OutsideError, CannotStart, SandboxDied) as error:
            remedy = "Put right what failed above first."
            yield ProbeFinding(Grade.WARNING, f"{name}: they were not tried. {remedy} {error}")


def _graded_tests(status: project_tests.TestRunStatus) -> ProbeFinding:
    made, results = status.setup.environment, status.test_results
    if status.outcome is Outcome.PASSED and not made.is_partial:
        sentences = [status.sentence, f"They are {', '.join(map(_quoted, results))}.", *made.notes]
        return ProbeFinding(Grade.OK, f"{status.source}: {' '.join(sentences)}")
    remedy = TEST_REMEDIES.get(status.outcome, "The Source's page has the log.").format(source=status.source)
    failed_tests = [f"{_quoted(each)} {commands.describe_exit(each)}." for each in results if each.code != 0]
    failed_setup = [f"In set-up, {_quoted(each)} {commands.describe_exit(each)}." for each in made.failures[:1]]
    sentences = [status.sentence, *failed_tests, *failed_setup, remedy, *made.notes]
    return ProbeFinding(Grade.WARNING, f"{status.source}: {' '.join(sentences)}")


def _quoted(result: CommandResult) -> str:
    return f"`{one_line(commands.as_typed(result.directory, result.command), 120)}`"
