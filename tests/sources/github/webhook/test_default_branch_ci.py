"""A workflow that fails on the default branch."""

import pytest

from superagent.core.threads.models import Trigger
from superagent.demo.standins.github.workflows import complete_run
from superagent.demo.standins.model import tool
from tests.support.github.polls import poll, start_polling
from tests.support.model_scripts import FIX, assessed
from tests.support.world import configure

HEARING = 'sources.widgets.receive_all = ["ci"]\npolicy.mode = "auto"\n'
ADMITTING = 'policy.sources.widgets.admission.ci = { unlisted_unaddressed = "inferred" }'


def runs():
    return list(Trigger.objects.order_by("id").values_list("sequence", flat=True))


@pytest.mark.slow
def test_failure_becomes_a_pull_request_where_the_policy_admits_it(world):
    configure(HEARING + ADMITTING)
    world.play(tool("read_checks"), *FIX, assess=assessed(intent_evidence=["failed on main"]))
    world.repository.ci.run(world.repository.head("main"), "tests", "failure", log="Welcom is no word")
    world.github.redeliver(complete_run(world.repository, "tests", "failure"))
    world.work()
    assert "Welcom is no word" in world.results[0]
    assert (world.ticket.mandate.strength, world.ticket.stage) == ("inferred", "person/review")
    assert [(pull.base, pull.comments) for pull in world.repository.pulls] == [("main", [])]


def test_failure_is_not_heard_by_default_and_has_no_sender_to_be_listed(world):
    world.github.redeliver(complete_run(world.repository, "tests", "failure"))
    assert runs() == []
    configure(HEARING + 'policy.sources.widgets.allowed = ["ci", "acme"]')
    world.github.redeliver(complete_run(world.repository, "tests", "failure"))
    world.work()
    assert (world.decision.reasons[0], world.model.calls) == ("gate_refused", [])


@pytest.mark.slow
@pytest.mark.parametrize("routes", [["webhook"], ["poll"], ["webhook", "poll"]], ids="+".join)
def test_streak_of_failures_is_one_trigger_and_other_runs_are_none(world, routes):
    configure(HEARING)
    start_polling(world, webhooks="webhook" in routes)
    world.repository.commit("fix", {"a": "1"})

    def run(*conclusions, **where):
        ended = [complete_run(world.repository, "tests", each, **where) for each in conclusions]
        world.github.deliver(reversed(ended))
        if "poll" in routes:
            poll(world, "short")

    run("failure", "success", "cancelled")
    run("failure", branch="fix")
    run("failure", event="pull_request")
    assert runs() == []
    run("failure")
    run("timed_out")
    run("success")
    run("failure")
    assert runs() == [6, 9]
