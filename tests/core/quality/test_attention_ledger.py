from datetime import timedelta

import pytest
from django.utils import timezone

from superagent.core.quality import attention_ledger
from superagent.core.tickets.models import Ticket
from tests.support.model_scripts import ASK, FIX
from tests.support.panel import evidence
from tests.support.panel.factories import EffectFactory, PullRequestFactory, TicketFactory, install


@pytest.mark.slow
def test_ticket_counts_what_it_cost_people(world, get):
    world.run(ASK, *FIX)
    Ticket.objects.update(since=timezone.now() - timedelta(hours=2))
    world.write("The first one.")
    world.github.deliver(world.repository.pulls[0].merge(world.alice))
    world.work()
    cost = get("tickets/").json()["results"][0]["attention"]
    assert 7200 <= cost.pop("waited_seconds") < 7400
    assert cost == {"agent_messages": len(world.said), "questions": 1, "people_messages": 2}
    whole = get("ledger/").json()["results"][0]
    assert (whole["tickets"], whole["merge_rate"], whole["per_merged"]["people_messages"]) == (1, 1, 2)


def test_work_that_was_not_merged_is_part_of_the_price(db, django_assert_num_queries):
    install()
    for state, rules, weeks_ago in [
        ("merged", ["copy"], 0),
        ("closed", ["copy"], 1),
        ("merged", [], 1),
        ("merged", [], 13),
    ]:
        since = timezone.now() - timedelta(weeks=weeks_ago)
        ticket = TicketFactory(stage="", outcome=state, since=since, micro_usd=1_000_000, mandate__rules=rules)
        PullRequestFactory(ticket=ticket, state=state)
        evidence.give(ticket, **evidence.proven() if not rules else {})
        EffectFactory.create_batch(2, ticket_id=ticket.id)
    TicketFactory(micro_usd=5_000_000)
    with django_assert_num_queries(1):
        whole, this_week, last_week, *rest = attention_ledger.lines()
    assert (whole.tally.tickets, whole.tally.merge_rate) == (3, 2 / 3)
    assert (whole.tally.per_merged["usd"], whole.tally.per_merged["agent_messages"]) == (1.5, 3)
    assert (whole.tally.with_proof.merge_rate, whole.tally.without_proof.merge_rate) == (1, 0.5)
    assert (this_week.tally.merge_rate, last_week.tally.merge_rate) == (1, 0.5)
    narrowed = [(line.source, line.rule, line.tally.merge_rate) for line in rest if not line.week]
    assert narrowed == [("widgets", None, 2 / 3), (None, "", 1), (None, "copy", 0.5)]
