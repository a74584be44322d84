import re

import pytest

from superagent.demo.scenes import fix, question, stop
from superagent.demo.stack import StackError
from superagent.demo.standins.model import tool
from tests.support.installations.separate_roles import with_model
from tests.support.model_scripts import ASK, IGNORE, assessed, playing, task_of


def assert_tells(shown, *phrases):
    """Assert that the phrases are shown in this order, wherever the lines break."""
    assert re.search(".*".join(map(re.escape, phrases)), " ".join(shown.split())), shown


@pytest.mark.slow
def test_scripted_demo_plays_every_scene_and_may_go_without_a_sandbox(stack, path_with_broken_bubblewrap):
    assert_tells(
        stack.run("demo", "--once", PATH=path_with_broken_bubblewrap),
        *("model is scripted", "without a sandbox"),
        *("ignore (observe_mode)", "recorded as would-accept", "Tickets: 0. Writes to GitHub: 0."),
        *("accept (explicit_request)", "with uv", "unittest", "Ran 3 tests: FAILED (failures=1)", "Ran 3 tests: OK"),
        *(
            '+ return f"Welcome to',
            "`python -m unittest` passed on",
            "Proven:",
            "kept a lesson",
            "Comments by the agent: 1",
            "person/review",
        ),
        *("gate_refused", "New Tickets: 0. New writes to GitHub: 0."),
        *("@alice Which one is it?", "person/answer", "alice: It is help@", "Ready for review"),
        *("given the lesson", "- Add the support address", "person/review"),
        *("stage is working.", "@acme-agent stop", "ended as stopped", "Mandate is withdrawn", "reacting with :+1:"),
        *("Comments by the agent: 0", "Done"),
    )


def test_real_model_never_runs_without_a_sandbox(stack, model, path_with_broken_bubblewrap):
    with pytest.raises(StackError, match="needs the sandbox"):
        stack.run("demo", "--once", **with_model(model), PATH=path_with_broken_bubblewrap)
    assert not model.requests


@pytest.mark.slow
def test_demo_uses_the_given_model_and_fails_if_no_pull_request_comes_of_it(stack, model):
    model.script = playing(ASK)
    with pytest.raises(StackError, match="No pull request was opened"):
        stack.run("demo", "--once", **with_model(model))
    assert list(map(task_of, model.calls)) == ["assess", "route", "work"]


@pytest.mark.slow
def test_demo_tells_what_a_model_chose_instead_of_the_script(stack, model):
    def contrary(call):
        if task_of(call) == "assess":
            return assessed(open_design_decision=True)
        if stop.TITLE in call.text:
            return IGNORE
        if question.TITLE in call.text and task_of(call) == "work":
            return tool("report", status="dropped", summary="There is no such address.")
        return fix.ACCEPT if task_of(call) == "route" else fix.WORKER(call)

    model.script = contrary
    shown = stack.run("demo", "--once", **with_model(model))
    assert_tells(shown, "direction_unsettled", "asked no question", "ended as dropped", "No new work starts", "Done")
    assert not re.search("recorded as would-accept|withdrawn", shown)


@pytest.mark.parametrize("second_run", ["Ran 3 tests in 0.001s\n\nFAILED (failures=1)", "python: command not found"])
def test_demo_fails_unless_the_workers_last_run_of_the_tests_passed(second_run):
    with pytest.raises(StackError, match="did not pass"):
        fix.show_tests([f"Exit code 1.\n{run}" for run in ("Ran 3 tests in 0.001s\n\nFAILED (failures=1)", second_run)])
