"""Work waits out a provider's outage without spending its tries, and nobody has to do anything."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db.models import F
from django.db.models.functions import Now
from django.utils import timezone

from executor.llm import outages
from executor.llm.failures import Fault, ModelFailure
from executor.models import ModelRecord
from superagent.config.schema import ModelSettings
from superagent.core.quality import trials
from superagent.core.threads.models import Candidate, Source
from superagent.core.tickets.models import Charge, Ticket
from superagent.demo.standins.exchange import Refusal
from superagent.ops.health import needs_a_person, system_problems
from superagent.work.lease import RowlessLease
from superagent.work.models import Work
from tests.support.executor.long_work import count, play_long_work
from tests.support.model_scripts import ACCEPT, ANSWER, ASK, FIX, STOP
from tests.support.world import configure, in_thread


def problems():
    return [each for each in system_problems.problems() if each.setting == "models" or each.key.startswith("work")]


def wait(world, times):
    for _ in range(times):
        world.later()


@pytest.mark.slow
def test_requests_and_tickets_wait_in_silence_as_one_problem_that_clears_by_itself(world):
    world.accept()
    world.model.trouble = "overloaded"
    world.request()
    world.request()
    wait(world, 5)
    [problem] = problems()
    assert problem.what == "The model's provider is down or busy."
    assert problem.remedy.endswith("answered 503: The engine is currently overloaded, please try again later.")
    assert (world.said, needs_a_person.needs(), world.ticket.steps) == ([], [], 0)
    assert set(Candidate.objects.values_list("tries", flat=True)) == {0}

    world.model.trouble = ""
    world.later()
    assert list(Ticket.objects.values_list("stage", "steps")) == [("person/review", 3)] * 3
    assert problems() == []


def test_nothing_asks_the_provider_or_github_before_the_wait_is_over_and_then_one_tiny_request_does(world):
    world.model.trouble, world.model.retry_after = "rate_limit", 30
    world.request()
    world.work()
    assert Work.objects.get(kind="eval").due_at > timezone.now() + timedelta(seconds=25)
    world.request()
    reads = len(world.github.requests)
    Work.objects.update(due_at=Now())
    world.work("evals")
    assert (len(world.model.requests), problems()) == (1, [])
    world.later("evals")
    assert (len(world.model.requests), len(world.github.requests)) == (2, reads)
    assert len(world.model.requests[-1].body) < 300


@pytest.mark.slow
def test_long_outage_is_told_once_to_each_requester(world):
    world.accept()
    with_ticket, world.model.trouble = world.issue, "overloaded"
    world.request()
    wait(world, 2)
    ModelRecord.objects.update(failing_since=F("failing_since") - timedelta(minutes=16))
    wait(world, 3)
    assert [len(world.said), len(with_ticket.comments)] == [1, 2]
    assert "by myself" in world.said[0]
    world.model.trouble = ""
    world.later()
    assert (world.ticket.stage, len(world.said)) == ("person/review", 2)


@pytest.mark.parametrize(
    ("trouble", "remedy"), [("no_credit", "Top up"), ("wrong_key", "Enter a key"), ("no_such_model", "Correct")]
)
def test_what_a_person_must_put_right_is_one_problem_and_the_work_waits(world, trouble, remedy):
    world.model.trouble = trouble
    world.request()
    world.request()
    world.work()
    [problem] = problems()
    assert (problem.remedy.startswith(remedy), world.said, needs_a_person.needs()) == (True, [], [])
    world.model.trouble = ""
    world.later("evals")
    assert (Ticket.objects.count(), problems()) == (2, [])


def test_corrected_key_starts_the_work_at_once(world):
    configure('models.default.api_key = "a-wrong-key"')
    world.request()
    world.work()
    configure(f'models.default.api_key = "{world.model.api_key}"')
    world.work("evals")
    assert (Ticket.objects.count(), problems()) == (1, [])


@pytest.mark.slow
def test_problem_is_over_while_the_turns_still_run_or_wait_for_a_slot(world):
    configure("execution.max_workers = 1")
    seen = []
    world.play(FIX[0], lambda call: seen.append(problems()) or ASK)
    world.accept()
    world.accept()
    world.model.trouble = "no_credit"
    world.work()
    assert problems()
    world.model.trouble = ""
    world.later()
    assert seen == [[], []]


@pytest.mark.slow
def test_request_above_the_rate_limit_holds_up_no_other_and_is_summarised(world):
    configure("execution.max_workers = 1")
    play_long_work(world, *map(count, range(100, 110)), ANSWER, ANSWER)
    answer = world.model.script

    def limited(call):
        if call.tokens > 20_000:
            raise Refusal(429, "This request would exceed the rate limit of 20,000 input tokens per minute.")
        return answer(call)

    world.model.script = limited
    world.accept()
    world.accept()
    wait(world, 3)
    assert (list(Ticket.objects.values_list("outcome", flat=True)), problems()) == (["completed"] * 2, [])


def test_outage_may_begin_and_end_in_two_processes_at_once(transactional_db):
    record = ModelRecord.of(ModelSettings())
    acts = [
        lambda: outages.end(record, RowlessLease("test")),
        lambda: outages._begin(record, ModelFailure(Fault.BUSY, ""), ends_probe=True),
    ]
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(in_thread, lambda act=act: [act() for _ in range(40)]) for act in acts]
    assert [run.exception() for run in runs] == [None, None]


def test_stop_is_obeyed_meanwhile_and_the_problem_goes_with_the_work(world):
    world.accept()
    world.model.trouble = "no_credit"
    world.work()
    world.write("@acme-agent stop")
    assert (world.ticket.outcome, problems()) == ("stopped", [])


@pytest.mark.slow
def test_worker_takes_no_step_while_a_message_that_may_stop_it_waits_for_the_other_model(world):
    configure('models.eval.name = "small"')
    world.play(*FIX, stop_check=STOP)
    world.accept()
    world.model.fail("POST", "", 429, times=None, containing='"small"')
    world.write("@acme-agent please leave this alone", "evals")
    wait(world, 4)
    assert (world.ticket.stage, world.worker_calls) == ("working/queued", [])
    world.model.clear_faults()
    world.later()
    assert (world.ticket.outcome, world.repository.pulls) == ("stopped", [])


@pytest.mark.slow
@pytest.mark.parametrize("status", [429, 500])
def test_stumble_costs_a_worker_nothing(world, status):
    world.accept()
    world.model.fail("POST", "", status, times=3)
    world.work()
    assert (world.ticket.stage, world.ticket.steps, world.ticket.assignments.count()) == ("person/review", 3, 1)


@pytest.mark.slow
def test_call_that_times_out_stays_charged_and_is_not_repeated_blindly(world):
    configure("models.worker.timeout_seconds = 1")
    world.accept()
    world.model.stall("POST", "", 30)
    world.work()
    assert (world.ticket.stage, Charge.objects.filter(settled=False).count()) == ("person/review", 1)


@pytest.mark.slow
@pytest.mark.parametrize(("status", "tries"), [(400, 1), (403, 2), (500, 5)])
def test_failure_of_one_request_alone_fails_its_ticket_and_the_words_stay_in_the_panel(world, status, tries):
    world.accept()
    world.model.fail("POST", "", status, times=None, message="internal.example said no", containing="Your Mandate")
    world.work()
    assert (world.ticket.stage, problems()) == ("person/failed", [])
    assert len(world.model.requests_to("POST", "", "Your Mandate")) == tries
    assert "internal.example" not in world.said[0]
    assert "internal.example" in needs_a_person.needs()[0].summary


def test_request_that_the_provider_will_never_take_is_not_tried_again(world):
    world.model.fail("POST", "", 400, times=None, message="It breaks our usage policy.")
    world.request()
    world.work()
    assert (world.decision.kind, len(world.model.requests), len(world.said)) == ("unavailable", 1, 1)
    assert world.decision.explanation.startswith("The model's provider will not take this request.")


def test_trial_waits_and_loses_no_case(world):
    world.play(route=ACCEPT)
    world.report_unasked(mode="off")
    world.model.trouble = "rate_limit"
    trial = trials.start(Source.objects.get(name="widgets"), days=30, max_usd=2, by="test")
    wait(world, 4)
    world.model.trouble = ""
    world.later()
    trial.refresh_from_db()
    assert (trial.state, [each.outcome != "no_answer" for each in trial.findings.all()]) == ("done", [True])
