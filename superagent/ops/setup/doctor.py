"""Trying each part of the set-up for real."""

import hashlib
import hmac
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum

import requests
from django.conf import settings
from django.db import connection

from executor import probes as executor_probes
from executor.environment.setup import commands
from executor.sandbox.bubblewrap import CannotStart
from executor.sandbox.session import Died
from executor.setup_plan import CommandResult
from sources.github.settings import account_named, settings_of
from sources.github.setup import probes as github
from superagent.config import store
from superagent.config.text import one_line
from superagent.core.ports.failures import OutsideError
from superagent.core.threads.models import Source
from superagent.ops.health import system_problems
from superagent.ops.setup import probes, project_tests
from superagent.ops.setup.project_tests import Outcome

TIMEOUT_SECONDS = 10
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


class Grade(StrEnum):
    OK = "ok"
    WARNING = "warning"  # it works, but a careful team would change it
    FAILED = "FAILED"


@dataclass(frozen=True)
class Result:
    grade: Grade
    detail: str  # with the remedy, unless all is well


def checks() -> dict[str, Callable[[], Iterator[Result]]]:
    return {
        "sandbox": _sandbox,
        "disk": _disk,
        "database": _connections,
        "model": lambda: _graded(probes.model()),
        "agent": _agents,
        "GitHub": lambda: _graded(probes.github()),
        "allowed list": _allowed,
        "branch protection": _protection,
        "chat": _chats,
        "webhook": _webhooks,
        "system": _system,
        "tests": _tests,  # last, as it can take minutes
    }


def _graded(findings: list[probes.Finding], bad: Grade = Grade.FAILED) -> Iterator[Result]:
    return (Result(Grade.OK if each.passed else bad, each.detail) for each in findings)


def _allowed() -> Iterator[Result]:
    """Operators can still make requests."""
    return _graded(probes.allowed(), Grade.WARNING)


def _sandbox() -> Iterator[Result]:
    if store.current().execution.sandbox == "none":
        yield Result(Grade.WARNING, 'Workers can read every secret here. Set execution.sandbox to "bubblewrap".')
    elif why := executor_probes.why_sandbox_fails():
        remedy = 'Install bubblewrap and git, and allow user namespaces: see "What the sandbox needs" in the docs.'
        yield Result(Grade.FAILED, f"{why.rstrip('.')}. {remedy} Under compose, run this in the executor.")
    else:
        yield Result(Grade.OK, "It ran git, and cannot see the state directory.")


def _disk() -> Iterator[Result]:
    floor = store.current().execution.min_free_mb
    settings.WORK_DIRECTORY.mkdir(parents=True, exist_ok=True)
    free = shutil.disk_usage(settings.WORK_DIRECTORY).free >> 20
    found = f"{settings.WORK_DIRECTORY} has {free:,} MB free."
    if free < floor:
        yield Result(Grade.FAILED, f"{found} Turns wait for {floor:,}. Free some, or lower execution.min_free_mb.")
    else:
        yield Result(Grade.OK, found)


def _connections() -> Iterator[Result]:
    if connection.vendor != "postgresql":
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT sum(numbackends), current_setting('max_connections')::int FROM pg_stat_database")
        used, allowed = cursor.fetchone()
    found = f"{used} of PostgreSQL's {allowed} connections are in use."
    if allowed - used < FEWEST_FREE_CONNECTIONS:
        yield Result(Grade.WARNING, f"{found} Raise max_connections: a role can take up to 40.")
    else:
        yield Result(Grade.OK, found)


def _agents() -> Iterator[Result]:
    execution = store.current().execution
    agents = (execution.agent_for(settings_of(name)[0]) for name in probes.repositories())
    wanted = [*filter(None, agents), *([execution] if execution.executor == "acp" else [])]
    for name, keys in {each.acp_preset or " ".join(each.acp_command): each for each in wanted}.items():
        why = executor_probes.why_agent_fails(keys)
        yield Result(Grade.FAILED if why else Grade.OK, f"{name}: {why or 'It reached the model and called a tool.'}")


def _protection() -> Iterator[Result]:
    for name in probes.repositories():
        try:
            branch, is_protected = github.default_branch(name)
        except OutsideError as error:
            yield Result(Grade.WARNING, f"{name}: it cannot be read, so look at the repository's settings. {error}")
            continue
        if is_protected:
            yield Result(Grade.OK, f"{name}: {branch} is protected.")
        else:
            remedy = "The agent never pushes to it, but its credentials could. Require pull requests there."
            yield Result(Grade.WARNING, f"{name}: {branch} is not protected. {remedy}")


def _chats() -> Iterator[Result]:
    for source in Source.objects.filter(enabled=True, kind="feishu").order_by("name"):
        from sources.feishu.setup.probes import bot_name  # the SDK is slow to load

        try:
            yield Result(Grade.OK, f"{source.name}: Feishu knows the app as the bot {bot_name(source.name)}.")
        except OutsideError as error:
            yield Result(Grade.FAILED, f"{source.name}: {error} Check domain, app_id and app_secret.")


def _webhooks() -> Iterator[Result]:
    for name in store.current().names("github"):
        if not (account := account_named(name)):
            continue
        secret, seconds = account.webhook_secret.get_secret_value(), account.poll_seconds
        if not (secret or seconds):
            yield Result(Grade.FAILED, f"{name}: nothing is heard. Set github.{name}.webhook_secret or poll_seconds.")
        elif not secret:
            yield Result(Grade.OK, f"{name}: there is none, and GitHub is polled every {seconds} s.")
        elif not settings.PUBLIC_URL:
            yield Result(Grade.WARNING, f"{name}: it was not tried. Set SUPERAGENT_URL to the public address.")
        else:
            yield _ping(f"{settings.PUBLIC_URL}/webhooks/github/{name}/", secret)


def _ping(url: str, secret: str) -> Result:
    """Signed as GitHub would, so an answer shows that the address leads to this installation, through any proxy."""
    body = b'{"zen": "superagent doctor"}'
    signature = "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    headers = {"X-Hub-Signature-256": signature, "X-GitHub-Event": "ping", "Content-Type": "application/json"}
    remedy = "Start the web role, and check SUPERAGENT_URL and the proxy in front of it."
    try:
        reply = requests.post(url, body, headers=headers, timeout=TIMEOUT_SECONDS, allow_redirects=False)
    except requests.RequestException as error:
        return Result(Grade.FAILED, f"{url} gave no answer ({type(error).__name__}). {remedy}")
    if reply.status_code != 200 or '"outcome"' not in reply.text:
        return Result(Grade.FAILED, f"{url} answered {reply.status_code}, and not as this installation. {remedy}")
    return Result(Grade.OK, f"{url} took a signed ping from this machine.")


def _system() -> Iterator[Result]:
    """The checks above have tried the settings, and the roles need not be running yet."""
    tried = list(system_problems.of_settings())
    shown = [each for each in system_problems.problems() if each not in tried]
    yield from (Result(Grade.WARNING, f"{each.what} {each.remedy}") for each in shown)
    if not shown:
        yield Result(Grade.OK, "Every role is alive, and the panel shows no other problem.")


def _tests() -> Iterator[Result]:
    """Never a failure: Tickets go on whether or not a project's tests run."""
    for name in probes.repositories():
        try:
            yield _graded_tests(project_tests.try_now(name))
        except (OutsideError, CannotStart, Died) as error:
            yield Result(Grade.WARNING, f"{name}: they were not tried. Put right what failed above first. {error}")


def _graded_tests(standing: project_tests.Standing) -> Result:
    made, results = standing.setup.environment, standing.test_results
    if standing.outcome is Outcome.PASSED and not made.is_partial:
        sentences = [standing.sentence, f"They are {', '.join(map(_quoted, results))}.", *made.notes]
        return Result(Grade.OK, f"{standing.source}: {' '.join(sentences)}")
    remedy = TEST_REMEDIES.get(standing.outcome, "The Source's page has the log.").format(source=standing.source)
    sentences = [
        standing.sentence,
        *(f"{_quoted(each)} {commands.ending(each)}." for each in results if each.code != 0),
        *(f"In set-up, {_quoted(each)} {commands.ending(each)}." for each in made.failures[:1]),
        remedy,
        *made.notes,
    ]
    return Result(Grade.WARNING, f"{standing.source}: {' '.join(sentences)}")


def _quoted(result: CommandResult) -> str:
    return f"`{one_line(commands.as_typed(result.directory, result.command), 120)}`"
