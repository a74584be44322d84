"""Work that would go on for ever, and the shares of the day's cap."""

import pytest

from superagent.core.tickets import spend_caps
from superagent.core.tickets.models import Charge, Day
from superagent.core.tickets.spend_caps import Cost, DailyCapReached, Share
from superagent.demo.standins.model import tool
from superagent.work.models import Work
from tests.support.github.pull_requests import fail_check
from tests.support.model_scripts import ANSWER, FIX, KILL_THE_SANDBOX, costing, shell
from tests.support.world import configure

EDIT = tool("write_file", path="greet.sh", content="echo Another try\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cap", "named"), [("ticket_steps = 3", "3 steps"), ("ticket_tokens = 300_000", "300,000 tokens")]
)
def test_looping_model_of_unknown_price_stops_at_its_cap_with_one_message(world, cap, named):
    configure(f'execution.{cap}\npolicy.sources.widgets.unlisted_followups = "deliver"')
    world.run(*[costing(shell("true"), 98_000)] * 50)
    world.write("@acme-agent go on", by=world.mallory)
    world.later()
    assert (world.ticket.stage, world.ticket.micro_usd, len(world.worker_calls)) == ("person/blocked", 0, 3)
    [said] = world.said
    assert f"limit of {named}" in said


@pytest.mark.slow
def test_worker_that_edits_and_then_fails_every_time_has_one_budget_for_every_kind_of_retry(world):
    """No three crashes come in a row and CI has rounds left, so nothing but the budget ends this."""
    configure("execution.ticket_steps = 11")
    world.run(*FIX, *[EDIT, KILL_THE_SANDBOX] * 50)
    world.model.fail("POST", "", 503)
    fail_check(world)
    for _ in range(6):
        world.later()
    ticket = world.ticket
    assert (ticket.stage, ticket.steps, Charge.objects.filter(ticket=ticket).count()) == ("person/blocked", 11, 11)
    assert (len(world.model.requests), ticket.assignments.count()) == (1 + 1 + 11, 6)
    assert ["limit of 11 steps" in said for said in world.said] == [False, True]
    assert not Work.objects.exists()


@pytest.mark.parametrize(("cap", "half"), [("daily_tokens = 1000", Cost(tokens=500)), ("daily_usd = 1", Cost(500_000))])
def test_inferred_work_gets_half_of_the_day_and_only_a_stop_check_passes_the_whole(transactional_db, cap, half):
    def is_let_through(share, worst=half):
        try:
            spend_caps.reserve(worst, model="any", share=share)
        except DailyCapReached:
            return False
        return True

    configure(f"execution.{cap}")
    assert is_let_through(Share.INFERRED)
    assert not is_let_through(Share.INFERRED, Cost(1, 1))
    assert is_let_through(Share.ALL)
    assert not is_let_through(Share.ALL, Cost(1, 1))
    assert is_let_through(Share.ALWAYS)


@pytest.mark.slow
def test_inferred_ticket_waits_in_silence_past_its_half_while_a_request_is_done(world):
    world.play(ANSWER)
    world.report_unasked("evals")
    unasked, its_issue = world.ticket, world.issue
    Day.objects.update(inferred_tokens=100_000_000, tokens=100_000_000)
    world.run(ANSWER)
    unasked.refresh_from_db()
    assert (unasked.stage, unasked.steps, its_issue.comments) == ("working/queued", 0, [])
    assert world.ticket.outcome == "completed"

    world.report_unasked()
    assert (world.decision.reasons, len(world.calls("assess")), world.said) == (["daily_cap"], 1, [])
