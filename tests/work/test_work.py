"""The table of pending work: one holder at a time, and no wake lost."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import transaction
from django.db.models.functions import Now

from superagent.work import broker
from superagent.work.claim import claim_next
from superagent.work.lease import Interrupted
from superagent.work.models import Priority, Work
from superagent.work.queues import Queue
from superagent.work.run import drain
from superagent.work.sweep import sweep
from superagent.work.wake import wake
from tests.support.world import configure, in_thread

pytestmark = pytest.mark.usefixtures("transactional_db", "redis_server")


def expire():
    Work.objects.update(lease_until=Now() - timedelta(seconds=1))


def race(queue, rivals=12):
    with ThreadPoolExecutor(rivals) as pool:
        return list(filter(None, pool.map(lambda _: in_thread(claim_next, queue), range(rivals))))


def crash(lease):
    raise RuntimeError("No space left")


def test_only_one_rival_claims_a_row():
    wake("eval", 1)
    assert len(race(Queue.EVALS)) == 1


def test_wakes_in_parallel_make_one_row_and_all_count():
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: in_thread(transaction.atomic(wake), "eval", 1), range(8)))
    assert Work.objects.get().wakes == 8


def test_wake_during_a_run_is_not_lost():
    wake("eval", 1)
    lease = claim_next(Queue.EVALS)
    wake("eval", 1)
    assert claim_next(Queue.EVALS) is None
    lease.finish()
    claim_next(Queue.EVALS).finish()
    assert not Work.objects.exists()


def test_holder_whose_lease_was_taken_over_writes_nothing():
    wake("eval", 1)
    frozen = claim_next(Queue.EVALS)
    expire()
    successor = claim_next(Queue.EVALS)
    with pytest.raises(Interrupted), frozen.atomic():
        wake("send", "its write")
    frozen.finish()
    assert Work.objects.get().attempt == successor.work.attempt


def test_holder_from_before_a_row_was_finished_and_made_again_writes_nothing():
    wake("eval", 1)
    frozen = claim_next(Queue.EVALS)
    expire()
    claim_next(Queue.EVALS).finish()
    wake("eval", 1)
    claim_next(Queue.EVALS)
    with pytest.raises(Interrupted), frozen.atomic():
        pass


def test_rivals_never_pass_the_slot_limit():
    for ticket in range(10):
        wake("turn", ticket)
    assert sorted(lease.work.slot for lease in race(Queue.TURNS)) == [0, 1, 2]


def test_explicit_wake_goes_first_and_may_take_one_slot_beyond_the_limit():
    configure("execution.max_workers = 1")
    wake("turn", "running")
    running = claim_next(Queue.TURNS)
    wake("turn", "launch", Priority.LAUNCH)
    wake("turn", "reply", Priority.PERSON)
    wake("turn", "another reply", Priority.PERSON)
    assert claim_next(Queue.TURNS).key == "reply"
    assert claim_next(Queue.TURNS) is None
    running.finish()
    assert claim_next(Queue.TURNS).key == "another reply"


def test_dead_holders_slot_is_freed():
    configure("execution.max_workers = 1")
    wake("turn", 1)
    claim_next(Queue.TURNS)
    expire()
    assert claim_next(Queue.TURNS).work.slot == 0


def test_interrupted_turns_resume_before_other_wakes_oldest_ticket_first():
    for ticket in (10, 11, 9):
        wake("turn", ticket)
    shut_down, *_ = [claim_next(Queue.TURNS) for _ in range(3)]
    wake("turn", 1)
    expire()
    shut_down.release()
    assert [claim_next(Queue.TURNS).key for _ in range(3)] == ["9", "10", "11"]


def test_work_that_crashes_is_kept_and_waits(settings):
    settings.WORK_KINDS = {"crash": ("short", f"{__name__}.crash")}
    wake("crash", 1)
    drain(Queue.SHORT)
    work = Work.objects.get()
    assert (work.failures, work.error) == (1, "RuntimeError: No space left")
    assert not Work.objects.claimable().exists()


def test_message_is_published_only_after_the_commit():
    with transaction.atomic():
        wake("eval", 1)
        assert broker.unread(Queue.EVALS) == 0
    assert broker.unread(Queue.EVALS) == 1


def test_sweep_replaces_lost_messages_and_never_piles_them_up():
    for thread in range(3):
        wake("eval", thread)
    broker.client().flushall()
    sweep()
    sweep()
    assert {queue: broker.unread(queue) for queue in Queue} == {"evals": 3, "turns": 1, "short": 1}
