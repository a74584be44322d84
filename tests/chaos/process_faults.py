"""The faults of processes and servers. A fault returns when it is over, with what it found wrong, if anything."""

import signal
import time
from contextlib import contextmanager
from functools import partial

import redis

from tests.chaos.installation import EXECUTORS, ROLES, SET_UP_SECONDS
from tests.support import processes
from tests.support.waiting import until

PAST_A_LEASE = 23


@contextmanager
def _frozen(send):
    send(signal.SIGSTOP)
    try:
        yield
    finally:
        send(signal.SIGCONT)


def _freeze(send, seconds):
    with _frozen(send):
        time.sleep(seconds)


def _flush(server):
    with redis.Redis.from_url(server.url) as client:
        client.flushall()


def _crash(server, number):
    server.process.send_signal(number)
    server.process.wait()
    time.sleep(3)
    server.start()


def _thaw_beside_successor(stack, model, ask):
    """Thaw an executor while its successor is in the middle of its turn. It must change nothing of that Ticket's."""
    with model.holding_workers() as held:
        ask()
        executor, number = until(lambda: held, 180)[0]
        [successor] = set(EXECUTORS) - {executor}
        [(ticket,)] = stack.rows(f"SELECT id FROM tickets_ticket WHERE title = 'Note {number}'")
        time.sleep(2)  # for its other turns to reach the model, and so let go of the mirror
        with _frozen(partial(stack.send, executor)):
            try:
                until(lambda: (successor, number) in held, 2 * PAST_A_LEASE)
            except AssertionError:  # it was frozen with a lock that its successor needs
                raise Missed from None
            before = _traces(stack, ticket)
        time.sleep(5)
        if (after := _traces(stack, ticket)) != before:
            return f"A thawed executor changed its successor's turn on note {number}: {before} became {after}."
    return None


def _traces(stack, ticket):
    queries = {
        "attempt and slot": f"SELECT attempt, slot FROM work_work WHERE kind = 'turn' AND key = '{ticket}'",
        "assignments": f"SELECT state FROM tickets_assignment WHERE ticket_id = {ticket} ORDER BY id",
        "steps": f"SELECT count(*) FROM executor_step WHERE ticket_id = {ticket}",
    }
    return {name: stack.rows(query) for name, query in queries.items()}


class Missed(Exception):
    """The fault did not come about as meant, and is to be tried again."""


def _kill_during_set_up(stack, team):
    def builder():
        building = set(processes.with_argument(SET_UP_SECONDS))
        running = {role: pid for role in EXECUTORS if (pid := stack.pid(role))}
        return next((role for role, pid in running.items() if building & set(processes.descendants(pid))), None)

    team.repository.commit("main", {"moved.txt": f"{time.time()}\n"})
    team.ask()
    try:
        stack.kill(until(builder, 90))
    except AssertionError:
        raise Missed from None


def choose(stack, team, model, dice, *, short):
    """Returns the faults by their names."""
    always = {
        "kill an executor during set-up": partial(_kill_during_set_up, stack, team),
        "kill worker": partial(stack.kill, "worker"),
        "restart Redis": partial(_crash, stack.redis, signal.SIGKILL),
        "thaw an executor beside its successor": partial(_thaw_beside_successor, stack, model, team.ask),
    }
    if stack.postgres:
        always["restart PostgreSQL"] = partial(_crash, stack.postgres, dice.choice([signal.SIGINT, signal.SIGQUIT]))
    more = {
        "kill serve": stack.kill_serve,
        "flush Redis": partial(_flush, stack.redis),
        "freeze Redis": partial(_freeze, lambda n: stack.redis.process.send_signal(n), dice.uniform(5, 15)),
    }
    outlasting = {dice.choice(EXECUTORS), dice.choice(["worker", "second worker"])}
    for role in ROLES:
        seconds = PAST_A_LEASE if role in outlasting else dice.uniform(3, 12)
        more[f"kill {role}"] = partial(stack.kill, role)
        more[f"freeze {role} for {seconds:.0f} s"] = partial(_freeze, partial(stack.send, role), seconds)
    return always if short else always | more
