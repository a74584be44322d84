"""`superagent try`, as a newcomer runs it."""

import os
import re
import signal
import subprocess

import pytest

from superagent.demo import project
from superagent.demo.configuration import model_table
from superagent.demo.scenes import fix
from superagent.demo.standins.model import tool
from tests.support import processes, typo_repository
from tests.support.executor.evidence import publish
from tests.support.installations.separate_roles import with_model
from tests.support.model_scripts import ANSWER, ASK, BLOCKED, COMMIT, FIX, IGNORE, PUBLISH, READY, playing, shell
from tests.support.processes import with_argument
from tests.support.user_repository import git, new_repository, state_of
from tests.support.waiting import until

BRANCH = "superagent/fix-the-typo-1"


@pytest.fixture
def repository(tmp_path):
    return new_repository(tmp_path / "my project", typo_repository.FILES)


@pytest.fixture
def try_(stack, tmp_path):
    """Starts the command. Afterwards its throwaway directory must be gone."""
    (scratch := tmp_path / "tmp").mkdir()

    def start(*arguments, **variables):
        return subprocess.Popen(
            stack.command("try", *map(str, arguments)),
            env=stack.environment | {"TMPDIR": str(scratch)} | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    yield start
    assert not list(scratch.glob("superagent-try-*"))


def ended(process, typed=""):
    shown, _ = process.communicate(typed)
    assert "Traceback" not in shown
    return process.returncode, " ".join(shown.split())


@pytest.mark.slow
def test_question_is_answered_and_the_result_is_a_branch_and_nothing_else(try_, stack, model, repository):
    (repository / "greet.sh").write_text("staged\n")
    git(repository, "add", "greet.sh")
    (repository / "greet.sh").write_text("not staged\n")
    (repository / "notes.txt").write_text("untracked\n")
    before = state_of(repository)
    proving = publish(proof={"command": "sh test.sh", "tests": []})
    model.script = playing(ASK, shell(r"printf 'a\033]0;title\007b'"), COMMIT, proving, READY)
    code, shown = ended(try_(repository, "Fix the typo in greet.sh", **with_model(model)), "The usual one.\n")
    assert code == 0, shown
    for phrase in ("uncommitted changes", "Which one do you want?", "shell: sed -i", "The typo is fixed.", BRANCH):
        assert phrase in shown
    assert "Proven: `sh test.sh` fails without the fix" in shown
    assert not [noise for noise in ("\033", "127.0.0.1", "INFO") if noise in shown]
    assert "The usual one." in model.calls[-1].text
    assert "Welcome to" in git(repository, "show", f"{BRANCH}:greet.sh")
    assert git(repository, "rev-parse", f"{BRANCH}^") == git(repository, "rev-parse", "HEAD")
    assert (state_of(repository), stack.home.exists()) == (before, False)


@pytest.mark.slow
def test_installations_model_and_registries_are_used_and_nothing_is_written_there(try_, stack, model, repository):
    stack.configure(f'{model_table(model)}[registries.npm]\nurl = "{model.url}/npm/"\npassword = "the-npm-password"')
    before = state_of(stack.home)
    model.script = playing(ANSWER)
    code, shown = ended(try_(repository, "What does greet.sh print?"))
    assert (code, "Here is the answer." in shown, "from your installation" in shown) == (0, True, True), shown
    assert "These registries are your installation's: npm." in shown
    assert state_of(stack.home) == before
    assert git(repository, "branch", "--format=%(refname:short)") == "main"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "cause", "branches"),
    [
        (playing(route=IGNORE), "No work was started. It only says thanks.", 1),
        (playing(ASK), "The question got no answer", 1),
        (playing(COMMIT, PUBLISH, BLOCKED), "I need access to the design.", 2),
        (playing(route=tool("route", action="merge")), "answer was refused", 1),
    ],
    ids=["ignored", "unanswered", "blocked", "nonsense"],
)
def test_unfinished_work_exits_non_zero_and_keeps_what_was_published(try_, model, repository, script, cause, branches):
    model.script = script
    code, shown = ended(try_(repository, "Fix the typo", **with_model(model)))
    assert (code, cause in shown) == (1, True), shown
    assert len(git(repository, "branch").splitlines()) == branches


@pytest.mark.slow
def test_progress_is_live_and_an_interrupt_ends_everything(try_, model, repository, sleeper):
    model.script = playing(shell(f"sleep {sleeper}"), tool("job", id=1, action="wait"))
    with try_(repository, "Fix the typo", **with_model(model)) as process:
        assert any(sleeper in line for line in process.stdout)
        process.send_signal(signal.SIGTERM)
        assert ended(process)[0] == 1
    until(lambda: not with_argument(sleeper))


def test_bad_path_or_request_is_refused_at_once(try_, tmp_path, repository):
    (plain := tmp_path / "plain").mkdir()
    git(tmp_path, "init", "empty")
    calls = {
        "does not exist": (tmp_path / "absent", "Fix it"),
        "is not a git repository": (plain, "Fix it"),
        "has no commit": (tmp_path / "empty", "Fix it"),
        "REQUEST: is empty": (repository, " "),
    }
    for cause, arguments in calls.items():
        code, shown = ended(try_(*arguments))
        assert (code != 0, cause in shown) == (True, True), shown


@pytest.mark.slow
def test_missing_model_key_or_sandbox_is_named(try_, model, repository, path_with_broken_bubblewrap):
    causes = {
        "Set SUPERAGENT_MODEL": {},
        "must be PROVIDER:NAME": {"SUPERAGENT_MODEL": "flash"},
        "DEEPSEEK_API_KEY": {"SUPERAGENT_MODEL": "deepseek:deepseek-flash"},
        "needs the sandbox": with_model(model) | {"PATH": path_with_broken_bubblewrap},
    }
    for cause, variables in causes.items():
        code, shown = ended(try_(repository, "Fix it", **variables))
        assert (code, cause in shown) == (1, True), shown
    assert not model.requests


@pytest.mark.slow
def test_set_up_is_told_before_the_worker_runs_the_projects_tests(try_, model, tmp_path):
    model.script = lambda call: fix.ACCEPT if "route" in call.tools else fix.WORKER(call)
    code, shown = ended(try_(new_repository(tmp_path / "widgets", project.FILES), "Fix it", **with_model(model)))
    assert code == 0, shown
    assert re.search(r"uses uv\. Its tests: .*unittest.* \$ uv .* Set up in [\d.]+ s\..* shell: .*unittest", shown), (
        shown
    )


@pytest.mark.slow
def test_prepare_is_shown_as_it_starts_and_its_failure_is_told(try_, model, repository, sleeper):
    model.script = playing(*FIX)
    with try_(repository, "Fix it", "--prepare", f"sleep {sleeper}", **with_model(model)) as process:
        assert any(f"$ sleep {sleeper}" in line for line in process.stdout)
        [sleeping] = until(lambda: [pid for pid in with_argument(sleeper) if processes.arguments(pid)[0] == "sleep"])
        os.kill(sleeping, signal.SIGTERM)
        code, shown = ended(process)
    assert (code, "Set-up failed after" in shown, "`prepare` command exited" in shown) == (1, True, True), shown
