"""Stored work gets through a database that cannot be written, and nothing counts against it."""

import logging
from contextlib import ExitStack
from datetime import timedelta

import pytest
from django.db.models.functions import Now

from superagent.work import run, tasks
from superagent.work.claim import claim_next
from superagent.work.models import Work
from superagent.work.queues import Queue
from superagent.work.wake import wake
from tests.support import unwritable_database

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("redis_server")]
outages = pytest.mark.parametrize("outage", [unwritable_database.locked, unwritable_database.read_only])


def handle_with(monkeypatch, handler):
    monkeypatch.setattr(Queue, "handlers", lambda queue: {"eval": handler})


def has_traceback(caplog):
    return any(each.exc_info or each.levelno > logging.WARNING for each in caplog.records)


@outages
def test_work_that_cannot_be_claimed_waits(outage, monkeypatch, caplog):
    handle_with(monkeypatch, lambda lease: None)
    wake("eval", 1)
    with outage():
        tasks.look_for_work(queue="evals")
    assert (Work.objects.get().failures, has_traceback(caplog)) == (0, False)
    tasks.look_for_work(queue="evals")
    assert not Work.objects.exists()


@outages
def test_work_that_meets_an_outage_has_not_failed(outage, monkeypatch, caplog):
    def handler(lease):
        with outage():
            wake("eval", 2)

    handle_with(monkeypatch, handler)
    wake("eval", 1)
    run.drain(Queue.EVALS)
    row = Work.objects.get()
    assert (row.failures, row.error, row.lease_until, has_traceback(caplog)) == (0, "", None, False)


@outages
def test_work_that_cannot_be_finished_is_left_to_its_lease(outage, monkeypatch, caplog):
    with ExitStack() as lasting:
        handle_with(monkeypatch, lambda lease: lasting.enter_context(outage()))
        wake("eval", 1)
        tasks.look_for_work(queue="evals")
    assert (Work.objects.get().failures, has_traceback(caplog)) == (0, False)


def test_holder_whose_lease_ran_out_is_waited_for_once(monkeypatch):
    handle_with(monkeypatch, lambda lease: None)
    wake("eval", 1)
    lease, minute = claim_next(Queue.EVALS), timedelta(minutes=1)

    def let_a_minute_pass():
        row = Work.objects.get()
        Work.objects.update(due_at=row.due_at - minute, lease_until=row.lease_until - minute)
        tasks.look_for_work(queue="evals")

    let_a_minute_pass()
    with lease.atomic():
        assert Work.objects.filter(lease_until__gt=Now()).exists()
    let_a_minute_pass()
    wake("eval", 1)
    let_a_minute_pass()
    assert not Work.objects.exists()
