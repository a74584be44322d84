"""A pause: whatever calls the model rests at its next step, and goes on from there."""

import pytest

from executor.llm import limits
from executor.models import Step
from superagent.core.quality import trials
from superagent.core.threads.models import Candidate, Source
from superagent.demo.standins.model import say, tool, tools
from superagent.work import pause
from superagent.work.models import Work
from tests.support import typo_repository
from tests.support.model_scripts import ANSWER, COMMIT, PUBLISH, READY, assessed, shell
from tests.support.repository_history import listen
from tests.support.world import in_thread


def pausing(reply):
    """A step during which someone pauses all work."""
    return lambda call: in_thread(lambda: pause.pause(by="alice")) or reply


def assert_rests(world, calls):
    world.later()
    ticket, turn = world.ticket, Work.objects.get(kind="turn")
    assert (len(world.worker_calls), ticket.stage, ticket.crashes, world.said) == (calls, "working/queued", 0, [])
    assert (turn.slot, turn.failures, ticket.reports.count()) == (None, 0, 0)


@pytest.mark.slow
@pytest.mark.usefixtures("worker")
def test_running_ticket_rests_at_its_next_step_and_goes_on_after_resume(world):
    world.run(COMMIT, pausing(PUBLISH), READY)
    assert_rests(world, calls=2)
    assert not world.repository.pulls
    pause.resume()
    world.work()
    [pull] = world.repository.pulls
    assert (world.ticket.stage, len(world.worker_calls), len(world.said)) == ("person/review", 3, 1)
    assert "Welcome to" in world.repository.read(pull.head, "greet.sh")


def test_sub_agent_rests_with_its_jobs_result_and_goes_on_with_its_own_history(world, monkeypatch):
    monkeypatch.setattr("executor.workspace.jobs.FOREGROUND_SECONDS", 0)
    delegating = tools(tool("delegate", task="Count the greetings."), shell("echo later"))
    helper = iter([pausing(shell("sleep 0.3; echo found $((6 * 7))")), lambda call: say("There are 42.")])
    world.play(delegating, ANSWER)
    workers = world.model.script
    world.accept()
    world.model.script = lambda call: workers(call) if "report" in call.tools else next(helper)(call)
    world.work()
    assert_rests(world, calls=2)
    pause.resume()
    world.work()
    _, _, resumed, last = world.worker_calls
    assert ("found 42" in resumed.text, resumed.text.count("Count the greetings.")) == (True, 1)
    assert (last.results[0], last.results[1][:7], world.ticket.outcome) == ("There are 42.", "Not run", "completed")


@pytest.mark.slow
def test_job_that_does_not_end_is_killed_with_its_output_kept(world, monkeypatch):
    monkeypatch.setattr("executor.workspace.jobs.FOREGROUND_SECONDS", 0)
    monkeypatch.setattr("executor.builtin.pausing.GRACE_SECONDS", 0.2)
    world.run(pausing(shell("sleep 0.1; echo serving on $((8000 + 80)); tail -f /dev/null")), ANSWER)
    assert_rests(world, calls=1)
    assert "serving on 8080" in Step.objects.latest("id").message


def test_eval_that_a_pause_meets_between_two_calls_loses_no_try(world, monkeypatch):
    world.model.output_tokens = 100  # the first call is refused for asking more, and would be made again at once
    world.request()
    remember = limits.remember
    monkeypatch.setattr(limits, "remember", lambda *given: pause.pause(by="alice") or remember(*given))
    world.work("evals")
    assert (len(world.model.calls), Candidate.objects.get(state="waiting").tries) == (1, 0)
    assert Work.objects.get(kind="eval").failures == 0


def test_trial_rests_between_two_calls_and_asks_nothing_twice(world):
    world.github.webhook_url = None
    listen(world)
    for _ in range(2):
        world.repository.open_issue(world.alice, typo_repository.TITLE, typo_repository.REPORT)
    world.play(assess=pausing(assessed()))
    trial = trials.start(Source.objects.get(name="widgets"), days=30, max_usd=2, by="test")
    world.later("evals")
    assert (len(world.model.calls), trial.findings.count(), Work.objects.get(kind="trial").failures) == (1, 1, 0)
    pause.resume()
    world.work("evals")
    trial.refresh_from_db()
    assert (len(world.model.calls), trial.findings.count(), trial.state) == (2, 2, "done")
