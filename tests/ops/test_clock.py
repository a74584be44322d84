"""The clock jumps a day ahead and back. The rows are written as they would be; no clock is changed."""

from datetime import timedelta

import pytest
from django.db.models import DateTimeField, F
from django.db.models.functions import Now
from django.utils import timezone

from sources.github.client import refused_reads
from superagent.core.effects.models import Effect
from superagent.core.source_connection import store_state
from superagent.core.threads.models import Position, Thread
from superagent.core.tickets.models import Ticket
from superagent.ops.clock import ClockWatch
from superagent.work import shared_waits
from superagent.work.claim import claim_row
from superagent.work.lease import LEASE
from superagent.work.models import Hold, Work
from tests.support.model_scripts import ANSWER
from tests.support.world import configure

DAY = timedelta(days=1)
COMMENTS = r"/issues/\d+/comments$"


def shift(by, *models):
    """Moves every time in these tables, which is the same to them as moving the clock the other way."""
    for model in models:
        names = [field.name for field in model._meta.fields if isinstance(field, DateTimeField)]
        model.objects.update(**{name: F(name) + by for name in names})


@pytest.fixture
def polled(world):
    """No webhook comes, and the first poll has run."""
    world.github.webhook_url = None
    configure("github.main.poll_seconds = 60")
    world.work()
    return world


@pytest.mark.parametrize("ahead", [(Work,), (Work, Position)], ids=["a poll", "a new Source"])
def test_polls_go_on_after_the_clock_was_ahead(polled, ahead):
    shift(DAY, *ahead)
    ClockWatch().look()
    polled.request()
    polled.work("short", "evals")
    assert Ticket.objects.count() == 1


def test_delays_stand_while_the_clock_is_steady(polled):
    watch = ClockWatch()
    for _ in range(2):
        watch.look()
    assert not Work.objects.claimable().exists()


def test_lease_of_a_holder_that_died_while_the_clock_was_ahead_runs_out(polled):
    Work.objects.update(due_at=Now())
    assert claim_row("poll", "widgets")
    Work.objects.exclude(lease_until=None).update(lease_until=F("lease_until") + DAY)
    ClockWatch().look()
    assert timezone.now() < Work.objects.get(kind="poll").lease_until <= timezone.now() + LEASE


def test_retry_from_the_future_is_soon_and_finds_the_comment_that_is_out(world):
    world.github.drop("POST", COMMENTS, after=True)
    world.run(ANSWER)
    shared_waits.hold("a rate limit", timezone.now() + timedelta(minutes=1), "spent")
    shift(DAY, Work, Effect, Hold)
    ClockWatch().look()
    assert Effect.objects.get(state="pending").not_before < timezone.now() + timedelta(minutes=2)
    assert not shared_waits.longest("a rate limit")
    world.later()
    assert (len(world.said), Effect.objects.filter(state="pending").count()) == (1, 0)


def test_clock_that_goes_back_only_here_and_not_in_the_database_is_noticed(world, monkeypatch):
    world.github.fail("POST", COMMENTS)
    world.run(ANSWER)
    watch, ahead = ClockWatch(), timezone.now() + DAY
    with monkeypatch.context() as patch:
        patch.setattr(timezone, "now", lambda: ahead)
        watch.look()
    shift(DAY, Effect)
    watch.look()
    assert Effect.objects.get(state="pending").not_before < timezone.now() + timedelta(minutes=2)


def test_stop_from_the_future_does_not_cover_the_next_days_requests(polled):
    polled.request()
    polled.later("short")
    Thread.objects.update(stopped_at=timezone.now())
    shift(DAY, Work, Thread)
    ClockWatch().look()
    assert Thread.objects.get().stopped_at <= timezone.now()


def test_refusal_from_the_future_is_not_remembered(world):
    store_state("widgets", refusals={"checks": ((timezone.now() + DAY).timestamp(), "No.")})
    with refused_reads.remembered("widgets", "checks"):
        pass


def test_jump_ahead_is_no_day_of_retries(world):
    world.github.fail("POST", COMMENTS, times=2)
    world.run(ANSWER)
    shift(-DAY, Effect)
    world.later()
    world.later()
    assert len(world.said) == 1


def test_jump_ahead_lets_nobody_repeat_a_call_that_is_under_way(world):
    world.play(ANSWER)
    world.request()
    world.work("evals", "turns")
    # Its sender has just begun the call, which GitHub does not show yet.
    (answer := Effect.objects.filter(payload__do="say")).update(attempts=1, not_before=timezone.now() + LEASE)
    assert claim_row("send", answer.get().lane)
    shift(-DAY, Work, Effect)
    world.work()
    assert world.said == []
    world.later()
    assert len(world.said) == 1
