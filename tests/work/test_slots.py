"""Who gets a slot, with real Tickets whose turns are held at their first model call."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from superagent.core.tickets.models import Assignment
from superagent.work.claim import claim_next
from superagent.work.queues import Queue
from superagent.work.run import drain
from tests.support.model_scripts import ASK, WAIT
from tests.support.waiting import until
from tests.support.world import configure, in_thread


class Turns:
    def __init__(self, pool):
        self._pool, self._drains, self._held = pool, [], {}
        self._over = False

    def hold(self, call):
        """A step of the model's script."""
        self._held[call.text] = release = threading.Event()
        if not self._over:
            release.wait()
        return ASK

    def running(self, *, more_threads=0):
        """The Tickets that run, once every thread is held in a turn or has found none to take."""
        self._drains += [self._pool.submit(in_thread, drain, Queue.TURNS) for _ in range(more_threads)]
        until(lambda: len(self._held) == sum(not each.done() for each in self._drains))
        assert claim_next(Queue.TURNS) is None
        return set(Assignment.objects.filter(state="running").values_list("ticket", flat=True))

    def hand_off(self, words):
        """The worker that was told these words asks its question."""
        [text] = [text for text in self._held if words in text]
        self._held.pop(text).set()

    def end(self):
        self._over = True
        for release in list(self._held.values()):
            release.set()
        for each in self._drains:
            each.result()


@pytest.fixture
def turns(world):
    with ThreadPoolExecutor(20) as pool:
        yield (turns := Turns(pool))
        turns.end()


def launch(world, words):
    world.request(f"@acme-agent {words}")
    world.work("evals")
    return world.ticket.id


@pytest.mark.slow
@pytest.mark.parametrize("limit", [1, 3, 8, 16])
def test_exactly_as_many_launches_run_as_the_limit_and_a_person_gets_one_slot_more(world, turns, limit):
    world.run(ASK)
    asking, issue = world.ticket.id, world.issue
    configure(f"execution.max_workers = {limit}")
    world.play(turns.hold, turns.hold)
    launches = [launch(world, f"launch {number}") for number in range(limit + 1)]
    assert turns.running(more_threads=limit + 1) == {*launches[:limit]}

    issue.comment(world.alice, "The usual one.")
    world.work("evals")
    assert turns.running(more_threads=2) == {*launches[:limit], asking}


@pytest.mark.slow
def test_wakes_wait_their_turn_before_launches_and_a_handoff_frees_the_slot(world, turns):
    configure('execution.max_workers = 1\npolicy.sources.widgets.bots = ["reviewer"]')
    woken = []
    for author, text in [("reviewer", "A bot's remark"), ("alice", "A first reply"), ("alice", "A second reply")]:
        woken.append((world.run(WAIT).id, world.issue, world.github.user(author), text))
    world.play(turns.hold, turns.hold)
    running, waiting = launch(world, "the running launch"), launch(world, "the waiting launch")
    assert turns.running(more_threads=2) == {running}

    by_bot, first, second = (ticket for ticket, *_ in woken)
    then_running = [{running}, {running, first}, {running, first}]
    for (_, issue, author, text), expected in zip(woken, then_running, strict=True):
        issue.comment(author, text)
        world.work("evals")
        assert turns.running(more_threads=1) == expected

    for words, expected in [
        ("A first reply", {running, second}),
        ("A second reply", {running}),
        ("the running launch", {by_bot}),
        ("A bot's remark", {waiting}),
    ]:
        turns.hand_off(words)
        assert turns.running() == expected
