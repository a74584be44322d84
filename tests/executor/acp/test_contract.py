"""What holds whichever Executor does the work. `test_guards.py` has the sandbox's part."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from panel.display.transcript import passages
from superagent.core.tickets.models import Charge
from superagent.demo.standins.model import Reply, say, tool, tools
from superagent.work.models import Work
from tests.support.model_scripts import ANSWER, ASK, COMMIT, FIX, PUBLISH, READY, shell
from tests.support.processes import with_argument
from tests.support.waiting import until
from tests.support.world import configure, in_thread

pytestmark = pytest.mark.usefixtures("worker")


@pytest.mark.slow
def test_request_becomes_a_pull_request_with_its_steps_shown_and_each_call_metered(world):
    counted = [Reply("On it.", step.tool_calls, input_tokens=1000, output_tokens=10) for step in FIX]
    configure("models.default.input_usd_per_mtok = 2\nmodels.default.output_usd_per_mtok = 10")
    ticket = world.run(*counted)
    [pull] = world.repository.pulls
    assert "Welcome to" in world.repository.read(pull.head, "greet.sh")
    assert (ticket.stage, len(world.said), len(world.worker_calls)) == ("person/review", 1, 3)
    assert list(Charge.objects.filter(tokens=1010).values_list("micro_usd", "ticket")) == [(2100, ticket.id)] * 3
    assert not Charge.objects.filter(settled=False).exists()

    shown = list(passages(ticket.history.order_by("id")))
    assert [each.kind for each in shown] == ["input", *["said", "call", "result"] * 3]
    assert ("Your Mandate" in shown[0].text, "git commit" in shown[2].text) == (True, True)
    assert [(each.tool, each.text.partition("\n")[0]) for each in shown[6::3]] == [
        ("publish", f"Published: {ticket.pull_request.url}"),
        ("report", "Reported."),
    ]


@pytest.mark.slow
def test_message_during_a_step_is_read_at_the_next_and_an_answer_continues_the_conversation(world):
    def be_interrupted(call):
        world.issue.comment(world.alice, "Mind the comma.")
        return shell("sleep 0.2; echo ran to its end")

    assert world.run(be_interrupted, ASK, *FIX).stage == "person/answer"
    assert "ran to its end" in world.worker_calls[1].results[0]
    world.write("The usual one.")
    assert world.ticket.stage == "person/review"
    assert [call.text.count("Mind the comma.") for call in world.worker_calls] == [0, 1, 1, 1, 1]
    assert [call.text.count("The usual one.") for call in world.worker_calls] == [0, 0, 1, 1, 1]
    assert world.worker_calls[-1].text.count("How to work:") == 1


@pytest.mark.slow
def test_stop_ends_the_turn_and_its_commands(world, sleeper):
    world.play(shell(f"sleep {sleeper}"), *FIX)
    world.accept()
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(in_thread, world.work, "turns")
        until(lambda: with_argument(sleeper))
        world.issue.comment(world.alice, "@acme-agent stop")
        until(lambda: not with_argument(sleeper), seconds=5)
        turn.result()
    world.work()
    assert (world.ticket.outcome, world.repository.pulls, len(world.worker_calls)) == ("stopped", [], 1)


@pytest.mark.slow
def test_allowances_hold_and_nothing_runs_after_the_report(world):
    first, second = tool("reply", text="Yes."), tool("reply", text="Yes, really.")
    world.run(first, second, tool("report", status="done", summary="?"), tools(ASK, tool("hand_back", reason="Late.")))
    assert ["Error" in result for result in world.results] == [False, True, True]
    assert ["Yes." in world.said[0], "Which one" in world.said[1], len(world.said)] == [True, True, 2]
    assert not world.ticket.inputs.filter(state="handed_back").exists()


@pytest.mark.slow
def test_cap_blocks_the_ticket_until_a_reply_grants_more(world):
    configure("execution.ticket_steps = 2")
    ticket = world.run(*FIX)
    assert (ticket.stage, len(world.worker_calls)) == ("person/blocked", 2)
    assert ["limit of 2 steps" in text for text in world.said] == [True]
    world.write("@acme-agent go on")
    assert (world.ticket.stage, len(world.worker_calls)) == ("person/review", 3)


@pytest.mark.slow
def test_days_cap_makes_the_turn_wait(world):
    def use_up_the_day(call):
        in_thread(configure, "execution.daily_tokens = 1")
        return COMMIT

    assert world.run(use_up_the_day, PUBLISH, READY).stage == "working/queued"
    world.write("Mind the comma.")
    world.later()
    configure("execution.daily_tokens = 100_000_000")
    world.later()
    assert (world.ticket.stage, len(world.worker_calls)) == ("person/review", 3)
    assert world.worker_calls[-1].text.count("Mind the comma.") == 1


@pytest.mark.slow
def test_silence_is_reminded_once_and_then_fails(world):
    assert world.run(say("Done."), say("Done, I said."), ANSWER).stage == "person/failed"
    assert ["Nobody sees a plain reply" in call.text for call in world.worker_calls] == [False, True]


@pytest.mark.slow
def test_crash_continues_the_conversation_and_runs_no_command_again(world):
    """The sandbox's own first process is the one after bubblewrap's."""
    world.run(shell("echo once >> ~/runs; sleep 0.5; kill -9 2; sleep 10"), shell("echo runs: $(cat ~/runs)."), *FIX)
    world.later()
    assert "runs: once." in world.results[1]
    assert "run was interrupted" in world.worker_calls[1].text
    assert (world.ticket.stage, world.ticket.assignments.count()) == ("person/review", 2)


@pytest.mark.slow
def test_stumble_of_the_provider_is_retried_and_an_outage_is_waited_out_in_silence(world, monkeypatch):
    monkeypatch.setattr("executor.llm.retry.RETRY_SECONDS", (0, 0, 0))

    def then_fail(step, times):
        return lambda call: world.model.fail("POST", "", 503, times=times) or step

    ticket = world.run(then_fail(COMMIT, 2), then_fail(PUBLISH, None), READY)
    assert (ticket.stage, world.said) == ("working/queued", [])
    assert "provider is down" in Work.objects.get(kind="turn").error
    world.model.clear_faults()
    world.later()
    assert world.ticket.stage == "person/review"


@pytest.mark.slow
def test_work_waits_for_credit(world):
    world.play(*FIX)
    world.accept()
    world.model.trouble = "no_credit"
    world.work()
    assert (world.ticket.stage, world.ticket.steps, world.said) == ("working/queued", 0, [])
    assert "out of credit" in Work.objects.get(kind="turn").error
    world.model.trouble = ""
    world.later()
    assert world.ticket.stage == "person/review"


@pytest.mark.slow
def test_refusal_by_the_provider_fails_the_ticket_and_its_words_stay_in_the_panel(world):
    world.accept()
    world.model.fail("POST", "", 400, times=None, message=f"The key {world.model.api_key} was revoked.")
    world.work()
    assert world.ticket.stage == "person/failed"
    assert "The key [redacted] was revoked." in world.ticket.report.detail
    assert ["revoked" in text for text in world.said] == [False]
