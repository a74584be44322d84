"""A worker hears of red checks, reads their logs and has them run again."""

import re

import pytest

from superagent.core.effects.models import Effect
from superagent.core.tickets.models import Input, PullRequest
from superagent.demo.standins.github.workflows import complete_run, end_run, start_run
from superagent.demo.standins.model import tool
from superagent.ops.health import needs_a_person
from tests.support.github.polls import poll, start_polling
from tests.support.github.pull_requests import reread
from tests.support.model_scripts import ANSWER, FIX, READY, WAIT
from tests.support.world import configure

VERSIONS = ["3.9", "3.10", "3.11", "3.12", "3.13"]


def log_of(version, number):
    lines = [f"Runner name: 'fv-az{number}'", f"Python {version}.{number}", "AssertionError: 'Welcom' != 'Welcome'"]
    lines += [f"第 {each} 项测试在 Python {version} 上通过了，用时 0.{number}s" for each in range(700)]
    return "".join(f"2026-01-01T00:00:0{number}.1Z {line}\n" for line in [*lines, "The last line"])


def go_on(call):
    """Make the call that the latest result ends with."""
    name, start = re.findall(r'read_checks\(name="(.*)", start=(\d+)\)', call.results[-1])[-1]
    return tool("read_checks", name=name, start=int(start))


def rerun(name):
    return tool("rerun_check", name=name)


def reruns(world):
    return [each.status for each in world.github.requests_to("POST", "/rerun$")]


def red_checks():
    return PullRequest.objects.get().red_checks


@pytest.mark.slow
def test_red_matrix_is_one_note_and_one_failure_whose_whole_log_can_be_read_with_a_fine_grained_token(world):
    configure(f'github.main.token = "{world.github.token_for(world.github.agent, fine_grained=True)}"')
    start_polling(world)
    world.run(*FIX, tool("read_checks"), tool("read_checks", name="test (3.9)"), go_on, READY)
    [pull], repository = world.repository.pulls, world.repository
    run = start_run(repository, "Tests", pull.head)
    for number, version in enumerate(VERSIONS):
        repository.ci.run(pull.head_sha, f"test ({version})", "failure", log=log_of(version, number), within=run)
        if number in {0, 4}:
            poll(world, "short")
    world.work()
    [note] = world.ticket.inputs.filter(kind="check")
    assert ([each for each in VERSIONS if each not in note.note], len(note.note) < 300) == ([], True)
    assert len(red_checks()) == 5

    overview, *pages = world.results[len(FIX) :]
    assert (overview.count("AssertionError"), overview.count("The last line")) == (1, 1)
    assert overview.index("AssertionError") < overview.index("第 0 项")
    assert [each for each in (overview, *pages) if "bytes left out" in each] == []
    assert re.findall(r"第 (\d+) 项", "".join(pages)) == [str(each) for each in range(700)]

    repository.commit(pull.head, {"NOTES": "Mine\n"}, author=world.alice)
    poll(world)
    assert red_checks() == []


@pytest.mark.slow
def test_checks_that_want_action_or_ran_out_of_time_wake_the_worker_with_their_explanation(world):
    world.run(*FIX, tool("read_checks"), rerun("Broken"), rerun("Evicted"), READY)
    [pull], repository = world.repository.pulls, world.repository
    repository.ci.run(pull.head_sha, "DCO", "action_required", summary="One commit is not signed off.")
    repository.ci.run(pull.head_sha, "slow", "cancelled", annotations=[(".github", 1, "It has exceeded the maximum")])
    world.github.redeliver(complete_run(repository, "Broken", "startup_failure", pull.head))
    world.github.redeliver(complete_run(repository, "Evicted", "cancelled", pull.head))
    world.work()
    assert len(world.worker_calls) > len(FIX)
    report, refused, started = world.results[len(FIX) :]
    for told in (world.ticket.inputs.get(kind="check").note, report):
        assert [
            words for words in ("not signed off", "exceeded the maximum", "workflow file") if words not in told
        ] == []
    assert ("cannot be retried" in refused, "is running again" in started, reruns(world)) == (True, True, [403, 201])


@pytest.mark.slow
def test_check_is_rerun_once_where_the_app_may_and_wakes_the_worker_if_it_fails_again(world):
    app = world.as_app()
    first_turn = (rerun("deploy"), rerun("nothing"), rerun("unit"), READY)
    world.run(*FIX, *first_turn, rerun("unit"), rerun("browser"), READY, rerun("unit"), WAIT, READY)
    [pull], repository = world.repository.pulls, world.repository
    head, run = pull.head_sha, start_run(repository, "Tests", pull.head)

    def finish(name, conclusion):
        repository.ci.run(head, name, conclusion, within=run)
        # Jobs take time here too, so none ends in the second in which the next attempt begins.
        repository.ci.runs[head, name, run["check_suite_id"]].at = f"2026-01-0{run['run_attempt']}T00:00:00Z"
        world.github.redeliver(end_run(repository, run, conclusion))

    repository.ci.status(head, "deploy", "failure")
    finish("browser", "failure")
    finish("unit", "failure")
    world.work()
    status, unknown, forbidden = world.results[len(FIX) :]
    assert ("cannot be rerun" in status, "unit" in unknown, "Actions: write" in forbidden) == (True, True, True)
    assert [need.kind for need in needs_a_person.needs()] == ["review"]

    app.permissions["actions"] = "write"
    world.github.announce(app.installations[0], "new_permissions_accepted")
    world.work()
    world.github.drop("POST", "/rerun$", after=True)
    repository.ci.status(head, "deploy", "success")
    pull.comment(world.alice, "You may rerun jobs now.")
    world.work()
    lost, waits = world.results[-2:]
    assert ("not known" in lost, "still going" in waits, reruns(world)[-2:]) == (True, True, [None, 403])
    assert {"metadata": "read", "actions": "write"} in [token.permissions for token in app.tokens]

    calls = len(world.worker_calls)
    reread(world)
    assert (red_checks(), len(world.worker_calls)) == (["browser"], calls)  # its copy under a new id is no news

    finish("unit", "failure")
    world.later()
    assert ("'unit' failed again" in world.worker_calls[-1].text, "once already" in world.results[-1]) == (True, True)
    assert (reruns(world)[-3:], Effect.objects.filter(state="pending").count()) == ([None, 403, 201], 0)

    repository.ci.run(head, "unit", "success", within=run)
    finish("browser", "success")
    world.work()
    assert (red_checks(), world.ticket.stage, len(world.ticket.rounds["CI"])) == ([], "person/review", 2)


@pytest.mark.slow
def test_check_that_passes_before_the_worker_hears_of_it_or_that_it_knows_of_costs_no_turn(world):
    world.run(*FIX)
    head = world.repository.pulls[0].head_sha
    world.repository.ci.run(head, "tests", "failure")
    world.work("short")
    assert world.ticket.stage == "working/queued"
    world.repository.ci.run(head, "tests", "success")
    world.work("short")
    world.later()
    assert (world.ticket.stage, len(world.worker_calls), len(world.said)) == ("person/review", len(FIX), 1)
    assert (red_checks(), world.ticket.inputs.filter(kind="check").count()) == ([], 0)

    Input.objects.create(ticket=world.ticket, kind="check", key=f"check {head} lint", state="read")  # as once stored
    world.repository.ci.run(head, "lint", "failure")
    world.work()
    assert (red_checks(), len(world.worker_calls)) == (["lint"], len(FIX))


@pytest.mark.slow
def test_every_failure_on_the_present_head_of_someones_pull_request_can_be_read(world):
    repository = world.repository
    repository.commit("theirs", {"NOTES": "Mine\n"}, author=world.alice)
    pull = repository.open_pull(world.alice, "Notes", head="theirs")

    def push_and_fail(call):
        head = repository.commit("theirs", {"NOTES": "More\n"}, author=world.alice)
        for number in range(7):
            repository.ci.run(head, f"shard ({number})", "failure", log=f"AssertionError: case {number} broke\n")
        return tool("read_checks")

    def read_on(call):
        return tool("read_checks", start=int(re.findall(r"read_checks\(start=(\d+)\)", call.results[-1])[-1]))

    world.play(push_and_fail, read_on, ANSWER)
    pull.comment(world.alice, "@acme-agent why is this red?")
    world.work()
    assert re.findall(r"case (\d) broke", "".join(world.results)) == list("0123456")
