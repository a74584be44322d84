"""Nothing goes out on the strength of a call that failed or has not ended."""

from types import SimpleNamespace

import pytest

from executor.tools.batch import Batch
from executor.tools.catalogue import TOOLS, perform
from executor.tools.tool import Result
from executor.workspace.jobs import Jobs
from superagent.demo.standins.model import tool, tools
from tests.support.executor.agents import scripted_agent
from tests.support.github.reviews import AMEND, REMARKS, WORDS, resolve
from tests.support.model_scripts import ASK, COMMIT, FIX, PUBLISH, READY, WAIT, shell
from tests.support.waiting import until
from tests.support.world import configure

GATE = "until [ -e ~/go ]; do sleep 0.02; done"
HOOK = ".git/hooks/pre-commit"
SLOW_HOOK = f"mkdir -p .git/hooks; printf '#!/bin/sh\\ntouch ~/hooked; {GATE}' > {HOOK}; chmod +x {HOOK}"
REPLY = tool("reply", text="It is fixed.")


def job(action):
    return tool("job", id=1, action=action)


@pytest.fixture
def _impatient(monkeypatch):
    monkeypatch.setattr("executor.workspace.jobs.FOREGROUND_SECONDS", 0.3)
    monkeypatch.setattr("executor.workspace.jobs.LOOK_SECONDS", 0.05)


@pytest.fixture
def answer(db, start, monkeypatch, _impatient):
    """Runs one answer's calls in a sandbox, and returns the last result. A call that speaks only says that it ran."""
    for name in ("reply", "report", "acknowledge", "resolve_review_thread"):
        monkeypatch.setattr(TOOLS[name], "run", lambda *_: Result("It ran."))
    sandbox = start()
    workspace = SimpleNamespace(sandbox=sandbox, jobs=Jobs(sandbox))

    def answer(*steps):
        batch = Batch(workspace)
        calls = [TOOLS[each.name](**each.arguments) for each in tools(*steps).tool_calls]
        return [batch.run(each, lambda call: perform(call, workspace)).text for each in calls][-1]

    return answer


def test_what_claims_something_is_not_run_after_a_failure_and_the_rest_is(answer):
    for failing in (shell("exit 3"), tool("read_file", path="missing"), job("wait")):
        for outward in (REPLY, READY, ASK, WAIT):
            assert "Not run: an earlier call" in answer(failing, shell("true"), outward)
    for harmless in (tool("acknowledge", text="On it."), tool("report", status="progress", summary="Halfway.")):
        assert answer(shell("false"), harmless) == "It ran."
    assert answer(READY) == "It ran."


def test_job_holds_its_own_batch_and_a_later_one_only_until_its_failure_is_seen(answer, host):
    assert "job 1 still runs" in answer(shell(f"{GATE}; exit 3"), REPLY)
    assert "job 1 still runs" in answer(job("read"), READY)
    assert [answer(job("read"), WAIT), answer(READY)] == ["It ran."] * 2  # it may be a server
    (host.home / "go").touch()
    until(lambda: "job 1 has failed" in answer(READY))
    assert "Not run" in answer(job("wait"), READY)
    assert answer(READY) == "It ran."


def test_job_that_ended_well_or_was_killed_on_purpose_holds_nothing(answer):
    assert answer(shell(GATE), job("kill"), READY) == "It ran."
    assert answer(shell(GATE), shell("touch ~/go"), tool("job", id=2, action="wait"), READY) == "It ran."


@pytest.mark.parametrize(
    "command", [f"{GATE}; git commit -m Late", "sh ~/save", "sh ~/save > /dev/null 2>&1 &"], ids=["job", "script", "&"]
)
def test_commit_under_way_holds_later_answers_but_not_a_reply(answer, host, command):
    (host.home / "save").write_text("git -c user.name=A -c user.email=a@example.com commit --allow-empty -m Late")
    answer(shell(f"git init -q; {SLOW_HOOK}"), shell(command))
    until(lambda: "save" not in command or (host.home / "hooked").exists())
    for outward in (READY, tool("resolve_review_thread", trigger=1)):
        assert "commit is still being made" in answer(outward)
    assert answer(REPLY) == "It ran."


@pytest.mark.slow
@pytest.mark.usefixtures("_impatient")
def test_thread_is_resolved_only_once_the_slow_commit_that_fixes_it_is_out(world):
    def at_once(call):
        return tools(AMEND, PUBLISH, resolve(WORDS[0])(call), READY)

    def look(call):
        seen.append((pull.head_sha, review.comments[0].resolved))
        return tools(shell("touch ~/go"), job("wait"), PUBLISH, resolve(WORDS[0])(call), READY)

    seen, too_early = [], (resolve(WORDS[0]), PUBLISH, resolve(WORDS[0]))
    world.run(*FIX, *too_early, shell(SLOW_HOOK), at_once, PUBLISH, look)
    [pull] = world.repository.pulls
    old, review = pull.head_sha, pull.review(world.alice, "commented", "", REMARKS[:1])
    world.work()
    unpublished, _, republished, _, _, *held = world.results[len(FIX) :]
    assert ["no new commit" in each for each in (unpublished, republished)] == [True, True]
    assert (["Not run" in each for each in held], seen) == ([True] * 4, [(old, False)])
    assert (pull.head_sha != old, review.comments[0].resolved, world.ticket.stage) == (True, True, "person/review")


@pytest.mark.slow
def test_reply_is_not_sent_ahead_of_a_publication_that_is_not_out(world, monkeypatch):
    monkeypatch.setattr("executor.tools.publish.outcome.WAIT_SECONDS", 0)
    world.github.fail("POST", "/pulls$", 502)
    world.run(COMMIT, tools(PUBLISH, REPLY), tools(PUBLISH, READY))
    assert ("not out yet" in world.results[-1], world.said) == (True, [])
    world.later()
    assert (len(world.said), world.ticket.stage) == (1, "person/review")


@pytest.mark.slow
def test_outside_agent_is_held_to_the_calls_of_one_answer_too(world):
    configure(scripted_agent())
    world.run(tools(PUBLISH, READY), tools(COMMIT, shell("false"), PUBLISH), tools(PUBLISH, READY))
    assert ["Not run" in each for each in world.results] == [False, True, False, False, True]
    assert (len(world.said), world.ticket.stage) == (1, "person/review")


@pytest.mark.slow
def test_nothing_is_claimed_after_a_publish_that_sent_no_new_commit(world):
    claims = tools(shell("echo more >> greet.sh"), PUBLISH, READY)
    world.run(COMMIT, PUBLISH, claims, tool("report", status="blocked", summary="I forgot to commit."))
    assert ("No new commit" in world.results[-2], world.results[-1].startswith("Not run")) == (True, True)
