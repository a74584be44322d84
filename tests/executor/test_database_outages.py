"""A database that fails costs an Eval no try and a turn no crash."""

import pytest
from django.db import OperationalError

from superagent.core.threads.models import Candidate
from superagent.core.tickets import spend_caps
from superagent.work import database_outage
from tests.support.model_scripts import FIX


@pytest.fixture
def failing(monkeypatch):
    """The database fails as the next so many model calls are about to be made."""
    reserve = spend_caps.reserve

    def fail(times):
        errors = [OperationalError("database is locked")] * times

        def reserve_or_fail(*arguments, **named):
            if errors:
                raise errors.pop()
            return reserve(*arguments, **named)

        monkeypatch.setattr(spend_caps, "reserve", reserve_or_fail)

    return fail


def test_request_is_accepted_after_four_outages(world, failing):
    failing(4)
    world.request()
    for _ in range(5):
        world.later("evals")
    assert world.ticket.stage == "working/queued"


def test_error_that_lasts_is_counted_in_the_end(world, failing, monkeypatch):
    monkeypatch.setattr(database_outage, "MOST_EXCUSED", 1)
    failing(9)
    world.request()
    for _ in range(5):
        world.later("evals")
    assert Candidate.objects.get().state == "unavailable"


@pytest.mark.slow
def test_turn_ends_well_after_four_outages(world, failing):
    world.play(*FIX)
    world.accept()
    failing(4)
    for _ in range(5):
        world.later()
    assert world.ticket.stage == "person/review"
