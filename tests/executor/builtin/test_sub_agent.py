"""A sub-agent shares the sandbox and the budget, and neither speaks nor publishes."""

import pytest

from superagent.demo.standins.model import in_order, say, tool, tools
from tests.support.executor.delegation import DELEGATE, play_with_helper
from tests.support.model_scripts import ANSWER, ASK, COMMIT, PUBLISH, READY, shell
from tests.support.world import configure, in_thread


@pytest.mark.slow
def test_helper_works_in_the_same_clone_and_only_its_conclusion_comes_back(world):
    helper = in_order(shell("echo $((6 * 7)) details; touch found"), say("It is in greet.sh."))
    play_with_helper(world, DELEGATE, ASK, shell("ls found"), ANSWER, helper=helper)
    world.request()
    world.work()
    world.write("The usual one.")
    assert (world.results[0], world.results[-1]) == ("It is in greet.sh.", "Exit code 0.\nfound\n")
    assert "42 details" not in world.worker_calls[-1].text
    assert "please fix this" not in world.worker_calls[1].text
    assert world.ticket.steps == 6


def test_helper_can_neither_speak_nor_publish_nor_delegate(world):
    forbidden = tools(PUBLISH, READY, tool("reply", text="Hello"), tool("hand_back", reason="No."), DELEGATE)
    play_with_helper(world, DELEGATE, ASK, helper=in_order(COMMIT, forbidden, say("Done.")))
    world.request()
    world.work()
    assert ["no such tool" in result for result in world.worker_calls[-2].results[1:]] == [True] * 5
    assert (world.repository.pulls, len(world.said)) == ([], 1)


@pytest.mark.slow
def test_looping_helper_stops_at_the_tickets_cap(world):
    configure("execution.ticket_steps = 4")
    play_with_helper(world, DELEGATE, ANSWER, helper=lambda call: shell("true"))
    world.request()
    world.work()
    assert (world.ticket.stage, len(world.worker_calls), len(world.said)) == ("person/blocked", 4, 1)
    world.write("Go on.")
    assert world.ticket.outcome == "completed"


def test_message_that_waits_for_the_worker_does_not_cut_a_helpers_wait_short(world, monkeypatch):
    for name, seconds in [("workspace.jobs.FOREGROUND", 0), ("workspace.jobs.LOOK", 0.01), ("tools.shell.PATIENCE", 0)]:
        monkeypatch.setattr(f"executor.{name}_SECONDS", seconds)
    monkeypatch.setattr("executor.workspace.jobs.LIMIT_SECONDS", 0.1)

    def write_then_start(call):
        in_thread(world.write, "Skip the build.", "evals")
        return shell("tail -f /dev/null")

    play_with_helper(
        world, DELEGATE, ASK, helper=in_order(write_then_start, tool("job", id=1, action="wait"), say("It hangs."))
    )
    world.accept()
    world.work("turns")
    *_, helpers_last, workers_last = world.worker_calls
    assert "was killed" in helpers_last.results[-1]
    assert "Skip the build." in workers_last.text
