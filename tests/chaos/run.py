"""One run: requests flow, faults strike one after another, the dust settles, and everything is counted."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import click

from superagent.demo.configuration import github_tables
from superagent.demo.standins.github import GitHub
from tests.chaos import github_faults, invariants, load_faults, process_faults
from tests.chaos.installation import PREPARE, RIVALS, Installation
from tests.chaos.model_faults import Provider
from tests.chaos.team import Team
from tests.chaos.webhook_faults import Courier
from tests.support import processes
from tests.support.servers import Postgres, Redis
from tests.support.waiting import until

SLOTS = 6
SETTLING_SECONDS = 600
MERGING_SECONDS = 20  # in batches, as each move of the base has every open pull request read again


def run(directory, seed, *, on_postgres, short):
    """Make one chaos run, and return what was found wrong."""
    with ExitStack() as running:
        enter = running.enter_context
        (directory / "postgres").mkdir()
        postgres = enter(Postgres(directory / "postgres")) if on_postgres else None
        redis = enter(Redis(directory / "redis" / "redis.sock"))
        github, model = enter(GitHub(directory / "github")), enter(Provider(seed))
        github.quota.limit = 1_000_000
        team, stack = Team(github), Installation(directory, redis, postgres, model)
        running.callback(stack.kill_rivals)
        enter(stack).configure(github_tables(github, poll_seconds=10) + f"[execution]\nmax_workers = {SLOTS}")
        stack.configure(f"sources.widgets.prepare = '{PREPARE}'")
        stack.start()
        for role in RIVALS:
            stack.start_rival(role)
        courier = enter(Courier(seed, f"{stack.url}/webhooks/github/main/"))
        github.webhook_url = courier.url

        found = list(Run(stack, team, model, seed, short).play())
        click.echo(f"Webhooks: {dict(courier.fates)}. Model troubles: {dict(model.troubles)}.")
        found += [f"A stand-in crashed: {crash!r}" for each in (github, model, courier) for crash in each.crashes]
        found += [f"The worker of note {number} got a half-made set-up." for number in model.half_made]
        stack.stop()
        found += invariants.of_logs(stack)
        time.sleep(1)
        if left := processes.mentioning(str(stack.home)):
            found.append(f"Processes left: {[processes.arguments(pid) for pid in left]}")
        return found


class Run:
    def __init__(self, stack, team, model, seed, short):
        self.stack, self.team, self.model, self.seed, self.short = stack, team, model, seed, short
        self.requests = 24 if short else 200
        self.dice = random.Random(seed)
        self.started = time.monotonic()
        self._due, self._most_sandboxes = 0, 0

    def play(self):
        self.team.ask()  # what is loaded on first use is no growth
        until(lambda: self.team.results(1), 180)
        before = self._memory()
        with _repeating((0.1, self._count_sandboxes), (MERGING_SECONDS, self.team.merge)):
            troubles = github_faults.deck(self.seed, self.team.github)
            with _repeating((0.5, self._ask_if_due), (3, lambda: next(troubles))):
                yield from self._strike()
                until(lambda: len(self.team.issues) >= self._due)
                self._say("the last request is made")
                self._wait(lambda: all(map(self.team.pulls, self.team.issues)))
            self.team.github.clear_faults()
            self._wait(lambda: all(map(self.team.results, self.team.issues)))
        self._say("settling")
        yield from self._settle()
        after = self._memory()
        self._say(f"{len(self.team.issues)} requests, at most {self._most_sandboxes} sandboxes on {SLOTS} slots")
        self._say(f"the memory of serve went from {before:.0f} MB to {after:.0f} MB")
        if self._most_sandboxes > SLOTS:
            yield f"{self._most_sandboxes} sandboxes ran at once, on {SLOTS} slots."

    def _strike(self):
        of_processes = process_faults.choose(self.stack, self.team, self.model, self.dice, short=self.short)
        chosen = list((of_processes | load_faults.choose(self.stack, self.team, self.model, short=self.short)).items())
        self.dice.shuffle(chosen)
        for nth, (name, fault) in enumerate(chosen, 1):
            self._due = self.requests * nth // len(chosen)
            time.sleep(self.dice.uniform(3, 7))
            for _ in range(4):
                if "executor" in name or "serve" in name:
                    self._let_turns_recover()
                if "worker" in name or "serve" in name:
                    self._let_evals_recover()
                self._say(name)
                try:
                    yield from filter(None, [fault()])
                    break
                except process_faults.Missed:
                    time.sleep(5)
            else:
                yield f"It never came about: {name}."

    def _let_turns_recover(self):
        """Three crashes without a step are meant to reach a person. A turn may have one that is not counted yet."""
        crashed = "SELECT id FROM tickets_ticket WHERE crashes > 0 AND stage LIKE 'working%'"
        self._wait(lambda: not self.stack.rows(crashed))

    def _let_evals_recover(self):
        """Three failed tries of an Eval reach a person, and the model may spoil one. Newer Evals are not awaited."""
        tried = "SELECT trigger_id FROM threads_candidate WHERE tries > 0"
        earlier = set(self.stack.rows(tried))
        self._wait(lambda: earlier.isdisjoint(self.stack.rows(tried)))

    def _settle(self):
        """Yields what is still wrong. A poll may run at any moment, so one moment with nothing left is enough."""
        deadline = time.monotonic() + 120
        while found := [*invariants.of_leftovers(self.stack), *invariants.of_requests(self.stack, self.team)]:
            if time.monotonic() > deadline:
                break
            time.sleep(2)
        yield from found
        if not self.stack.is_ready():
            yield "/readyz says that a role is down."

    def _wait(self, is_done):
        """Wait until `is_done` or a deadline, and raise nothing: the invariants report what never came."""
        deadline = time.monotonic() + SETTLING_SECONDS
        while not is_done() and time.monotonic() < deadline:
            time.sleep(3)

    def _ask_if_due(self):
        if len(self.team.issues) < self._due:
            self.team.ask()

    def _count_sandboxes(self):
        # One sandbox may end, and another start, while they are being listed.
        still_running = sum(map(processes.is_running, self.stack.sandboxes()))
        if still_running > max(self._most_sandboxes, SLOTS):
            self._say(f"{still_running} sandboxes run")
        self._most_sandboxes = max(self._most_sandboxes, still_running)

    def _memory(self):
        return processes.megabytes(self.stack.process.pid)

    def _say(self, text):
        click.echo(f"{time.monotonic() - self.started:4.0f} s  {text}")


@contextmanager
def _repeating(*chores):
    """Do each (seconds, chore) again and again, beside the block."""
    done = threading.Event()

    def repeat(seconds, chore):
        while not done.wait(seconds):
            chore()

    with ThreadPoolExecutor(len(chores)) as threads:
        started = [threads.submit(repeat, *chore) for chore in chores]
        try:
            yield
        finally:
            done.set()
    for each in started:
        each.result()
