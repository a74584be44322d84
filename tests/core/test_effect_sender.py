"""Nothing is lost and nothing is said twice, whatever GitHub does."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.utils import timezone

from executor.directories import mirror_directory
from executor.locks import exclusive
from superagent.core.effects.models import Effect
from superagent.core.tickets.models import MandateEnd
from superagent.ops.health import needs_a_person
from superagent.work.lease import RowlessLease
from superagent.work.queues import Queue
from superagent.work.run import drain
from tests.support.model_scripts import ANSWER, FIX
from tests.support.waiting import until
from tests.support.world import in_thread

COMMENTS = r"/issues/\d+/comments$"


@pytest.fixture(autouse=True)
def _impatient_publish(monkeypatch):
    monkeypatch.setattr("executor.tools.publish.outcome.WAIT_SECONDS", 0)


def posts(world):
    return [each for each in world.github.writes if each.path.endswith("/comments")]


def seconds_held(effect):
    return (effect.not_before - effect.created_at).total_seconds()


@pytest.mark.slow
@pytest.mark.parametrize("after", [False, True], ids=["before it took effect", "after it took effect"])
@pytest.mark.parametrize("fault", ["fail", "drop"])
@pytest.mark.parametrize("where", [COMMENTS, "/pulls$", "/git-receive-pack$"], ids=["comment", "pull request", "push"])
def test_write_that_fails_happens_exactly_once(world, where, fault, after):
    getattr(world.github, fault)("POST", where, after=after)
    world.run(*FIX)
    world.later()
    [pull] = world.repository.pulls
    [said] = world.said
    assert pull.html_url in said
    assert world.ticket.stage == "person/review"


def test_unknown_outcome_is_waited_out_before_anyone_looks(world):
    world.github.drop("POST", COMMENTS)
    world.run(ANSWER)
    assert len(posts(world)) == 1
    assert seconds_held(Effect.objects.get(purpose="result")) >= 15


def test_lost_comment_is_found_on_a_later_page(world):
    world.play(ANSWER)
    world.request()
    for number in range(131):
        world.issue.add_comment(world.mallory, f"Me too ({number})")
    world.github.drop("POST", COMMENTS, after=True)
    world.work()
    world.later()
    assert len(posts(world)) == 1
    assert Effect.objects.get(purpose="result").url == world.issue.comments[132].html_url


def test_pasted_marker_is_not_trusted(world):
    world.github.drop("POST", COMMENTS)
    world.run(ANSWER)
    world.issue.add_comment(world.mallory, posts(world)[0].json["body"])
    world.later()
    assert len(world.said) == 1


@pytest.mark.slow
def test_ready_waits_until_the_pull_request_is_out(world):
    world.github.fail("POST", "/pulls$", times=None)
    ticket = world.run(*FIX)
    assert ticket.stage != "person/review"
    assert not world.said
    world.github.clear_faults()
    world.later()
    assert world.ticket.stage == "person/review"
    assert len(world.said) == 1


@pytest.mark.slow
@pytest.mark.parametrize("status", [403, 429])
def test_rate_limit_is_honoured(world, status):
    world.github.fail("POST", COMMENTS, status, headers={"Retry-After": "900"})
    world.run(ANSWER)
    assert seconds_held(Effect.objects.get(purpose="result")) >= 900
    world.later()
    assert len(world.said) == 1


@pytest.mark.slow
@pytest.mark.parametrize("status", [307, 403, 404, 410, 422])
def test_refused_comment_is_not_retried_and_needs_a_person(world, status):
    world.github.fail("POST", COMMENTS, status, message="Not here")
    world.run(ANSWER)
    world.later()
    assert len(posts(world)) == 1
    [need] = needs_a_person.needs()
    assert need.kind == "unsent"
    assert "Not here" in need.summary


def test_a_day_of_retries_fails_the_effect(world):
    world.github.fail("POST", COMMENTS, times=None)
    world.run(ANSWER)
    Effect.objects.update(first_attempt_at=timezone.now() - timedelta(days=1), attempts=288)
    world.later()
    assert [need.kind for need in needs_a_person.needs()] == ["unsent"]


@pytest.mark.slow
@pytest.mark.parametrize("where", ["/pulls$", "/git-receive-pack$"], ids=["pull request", "push"])
def test_refused_publication_blocks_the_ticket_with_one_message(world, where):
    world.github.fail("POST", where, 403, times=None, message="Resource not accessible")
    ticket = world.run(*FIX)
    assert ticket.stage == "person/blocked"
    [said] = world.said
    assert "could not be published" in said


def test_nothing_is_sent_once_the_mandate_has_ended(world):
    world.github.fail("POST", COMMENTS)
    ticket = world.run(ANSWER)
    MandateEnd.objects.create(mandate=ticket.mandate, status="withdrawn", reason="Stopped")
    world.later()
    assert not world.said
    assert Effect.objects.get(purpose="result").state == "cancelled"


@pytest.mark.slow
def test_sender_whose_lease_ran_out_on_its_way_to_github_writes_nothing(world, monkeypatch):
    world.play(ANSWER)
    world.accept()
    world.work("short")
    world.work("turns")

    def freeze(message, account):
        monkeypatch.setattr("superagent.work.lease.Lease.is_live", False)
        return message.text

    monkeypatch.setattr("sources.github.channel.channel.body_of", freeze)
    world.work("short")
    assert posts(world) == []
    monkeypatch.undo()
    world.later()
    assert len(world.said) == 1


@pytest.mark.slow
def test_pushes_that_wait_for_a_slow_fetch_leave_threads_for_other_effects(world):
    count = Queue.SHORT.width // 2 + 1
    for _ in range(count):
        world.request()
    world.work("evals", "turns")
    fetching = exclusive(mirror_directory(world.ticket.mandate.place_of_work).with_suffix(".lock"), RowlessLease("t"))
    with ThreadPoolExecutor(count) as pool, fetching:
        threads = [pool.submit(in_thread, drain, Queue.SHORT) for _ in range(count)]
        until(lambda: any(each.done() for each in threads), 15)
    world.later()
    assert len(world.repository.pulls) == count
