"""Spending is bounded, per Ticket and per day."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from superagent.core.evals.models import Decision
from superagent.core.tickets import spend_caps
from superagent.core.tickets.models import Day
from tests.support.model_scripts import ACCEPT, FIX, costing, shell
from tests.support.world import configure, in_thread

PRICED = "[models.default]\ninput_usd_per_mtok = 2\noutput_usd_per_mtok = 10\n"


@pytest.mark.slow
def test_every_call_is_settled_at_its_real_cost(world):
    configure(PRICED)
    ticket = world.run(*map(costing, FIX), route=costing(ACCEPT))
    assert (ticket.micro_usd, ticket.tokens, ticket.steps) == (9000, 3300, 3)
    day = Day.objects.get()
    assert (day.micro_usd, day.tokens) == (12_000, 4400)


@pytest.mark.slow
@pytest.mark.parametrize("cap", ["ticket_steps = 2", "ticket_tokens = 200_000", "ticket_usd = 0.5"])
def test_ticket_at_its_cap_blocks_says_so_once_and_a_reply_grants_one_more_allowance(world, cap):
    configure(f"{PRICED}[execution]\n{cap}")
    ticket = world.run(*[costing(shell("true"), 95_000)] * 10)
    assert (ticket.stage, len(world.worker_calls), len(world.said)) == ("person/blocked", 2, 1)
    assert "limit" in world.said[0]
    world.issue.comment(world.alice, "Go on.")
    world.work()
    assert (world.ticket.stage, len(world.said)) == ("person/blocked", 2)
    assert len(world.worker_calls) in {4, 5}


def test_daily_cap_refuses_an_eval_without_a_model(world):
    configure("execution.daily_tokens = 100")
    world.request()
    world.work()
    assert not world.model.calls
    assert Decision.objects.get().reasons == ["daily_cap"]
    assert "spending limit" in world.said[0]


@pytest.mark.slow
def test_ticket_waits_at_the_daily_cap_and_goes_on_when_it_is_raised(world):
    configure("execution.daily_tokens = 15_000")
    ticket = world.run(*FIX)
    world.later()
    assert (ticket.stage, len(world.said)) == ("working/queued", 1)
    configure("execution.daily_tokens = 1_000_000")
    world.later()
    assert world.ticket.stage == "person/review"


def test_calls_in_parallel_cannot_pass_the_cap(transactional_db):
    configure("execution.daily_tokens = 500")
    with ThreadPoolExecutor(12) as pool:
        tries = [
            pool.submit(in_thread, lambda: spend_caps.reserve(spend_caps.Cost(tokens=100), model="m"))
            for _ in range(12)
        ]
    assert sum(isinstance(each.exception(), spend_caps.DailyCapReached) for each in tries) == 7
    assert Day.objects.get().tokens == 500
