"""`superagent rehearse`, on a local path with only a model's key, and on a Source."""

import json
import signal
import subprocess
from threading import Event

import pytest

from superagent.demo.configuration import github_tables, model_table
from tests.support.installations.separate_roles import with_model
from tests.support.past_fixes import BUGGY, MENDING, NAMES, add_fixes, fix_of, message_of, name_in
from tests.support.user_repository import commit, git, new_repository, state_of

pytestmark = pytest.mark.slow


@pytest.fixture
def local(tmp_path):
    directory = new_repository(tmp_path / "my project", BUGGY)
    for name in NAMES:
        commit(directory, fix_of(name))
        git(directory, "commit", "--amend", "-m", message_of(name))
    return directory


@pytest.fixture
def rehearse(stack, model):
    def start(*arguments, variables=None):
        environment = stack.environment | (with_model(model) if variables is None else variables)
        # Tests that a shell runs in the background ignore SIGINT, and the command would inherit that.
        command = ["env", "--default-signal=INT", *stack.command("rehearse", *map(str, arguments))]
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    model.script = MENDING
    return start


def ended(process):
    output, errors = process.communicate()
    assert "Traceback" not in errors
    return process.returncode, output, errors


def test_path_goes_on_after_a_kill_and_an_interrupt_without_repeating_a_case(rehearse, model, local):
    before, running, has_ended = state_of(local), [], Event()
    signals = {("two", 1): signal.SIGKILL, ("three", 0): signal.SIGINT}

    def script(call):
        if number := signals.pop((name_in(call), call.step), None):
            running[-1].send_signal(number)
            has_ended.wait(60)
        return MENDING(call)

    model.script, codes = script, []
    for _ in range(3):
        has_ended.clear()
        running.append(rehearse(local, "--json"))
        code, output, _ = ended(running[-1])
        has_ended.set()
        codes.append(code)
    figures = json.loads(output)
    assert (codes, figures["id"], figures["cases"], figures["resolved"]) == ([-signal.SIGKILL, 1, 0], 1, 3, 3)
    assert (figures["share"]["value"], round(figures["share"]["low"], 2)) == (1, 0.44)
    steps = {name: [call.step for call in model.calls if name_in(call) == name] for name in NAMES}
    assert steps == {"one": [0, 1, 2], "two": [0, 1, 1, 2], "three": [0, 0, 1, 2]}
    assert state_of(local) == before


def test_shallow_clone_is_rehearsed_as_far_as_it_goes_and_says_what_it_lacks(rehearse, model, local, tmp_path):
    for depth in (1, 2):
        git(tmp_path, "clone", f"--depth={depth}", local.as_uri(), f"depth-{depth}")
    code, _, errors = ended(rehearse(tmp_path / "depth-1"))
    assert (code, "no usable fix" in errors, "--unshallow" in errors, model.requests) == (1, True, True, [])
    code, output, _ = ended(rehearse(tmp_path / "depth-2"))
    assert (code, "Resolved 1 of 1: 100%, with a 95% interval from 21% to 100%" in output) == (0, True)


def test_wrong_target_or_missing_model_is_named(rehearse, local, tmp_path):
    for target, variables, cause in [
        ("widgets", None, "neither a directory nor a repository's Source"),
        (tmp_path, None, "is not a git repository"),
        (local, {}, "No model is configured"),
    ]:
        code, _, errors = ended(rehearse(target, variables=variables))
        assert (code, cause in errors) == (1, True), errors


def test_source_is_rehearsed_without_a_server(rehearse, stack, github, model):
    add_fixes(github.create_repository("acme/widgets", {"test.sh": ""}), "one", "two")
    stack.configure(github_tables(github) + model_table(model))
    code, output, _ = ended(rehearse("widgets", "--last", 1, "--json", variables={}))
    assert (code, [each["title"] for each in json.loads(output)["results"]]) == (0, [message_of("two")])
