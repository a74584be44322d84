"""A model that does each request's work from wherever its history stands, and stumbles on the way."""

import random
import re
import threading
import time
from collections import Counter
from contextlib import contextmanager

from superagent.demo.standins.exchange import Refusal
from superagent.demo.standins.model import ScriptedModel, say, tool, tools
from tests.support.model_scripts import shell, task_of

TROUBLES = ("fail", "limit", "stall", "lose")
# Safe to repeat from any point at which it was killed.
COMMIT = """grep -q ended ~/set-up || echo half-made; rm -f ~/big
rm -f .git/*.lock .git/refs/heads/superagent/*.lock; echo {0} > note-{0}.txt; git add -A
git diff --cached --quiet || git commit -qm 'Add note {0}' && echo committed"""


class Lost(Exception):
    pass


class Provider(ScriptedModel):
    """An Eval meets at most one trouble and a turn two, since three in a row are meant to reach a person."""

    def __init__(self, seed):
        super().__init__(self._answer_call)
        self._seed = seed
        self._asked = Counter()
        self.troubles = Counter()
        self.half_made = set()
        self._held = self._told_of_the_disk = None
        self._filling = set()

    def respond(self, request):
        try:
            return super().respond(request)
        except Lost:
            return None

    @contextmanager
    def holding_workers(self):
        """Yields a list that fills with the (executor, request number) of each call that is kept waiting."""
        self._held = held, released = [], threading.Event()
        try:
            yield held
        finally:
            self._held = None
            released.set()

    @contextmanager
    def filling_the_disk(self):
        """The next worker to start writes without end. Yields a list that gets the result of that command."""
        self._filling, self._told_of_the_disk = set(), []
        try:
            yield self._told_of_the_disk
        finally:
            self._told_of_the_disk = None

    def _answer_call(self, call):
        task = task_of(call)
        if not call.tools:  # the question whether the provider is up
            return say("Yes.")
        number = int(re.search(r"Please add note (\d+)", call.text)[1])
        if task == "work" and (holding := self._held):
            holding[0].append((call.model, number))
            holding[1].wait()
        self._stumble(task, number)
        if task == "work":
            return self._work(call, number)
        return tool("route", action="accept", reason="It asks for work.", title=f"Note {number}", scope="One file.")

    def _work(self, call, number):
        last, told = call.results[-1] if call.results else "", self._told_of_the_disk
        if job := re.match(r"Still running, as job (\d+)", last):
            return tool("job", id=int(job[1]), action="wait")
        if "half-made" in last.split():
            self.half_made.add(number)
        if told is not None and not call.step and self._filling <= {number}:
            self._filling.add(number)
            return shell("dd if=/dev/zero of=$HOME/big bs=4M")
        if told is not None and number in self._filling:
            told.append(last)
        return _next_step(call, number, last)

    def _stumble(self, task, number):
        self._asked[task, number] += 1
        nth = self._asked[task, number]
        dice = random.Random(f"{self._seed} {task} {number} {nth}")
        if nth not in ({1, 3} if task == "work" else {1}) or dice.random() > 0.2:
            return
        self.troubles[trouble := dice.choice(TROUBLES)] += 1
        match trouble:
            case "fail":
                raise Refusal(dice.choice([500, 502, 503]), "Server Error")
            case "limit":
                raise Refusal(429, "Rate limit reached.", headers={"Retry-After": "1"})
            case "stall":
                time.sleep(dice.uniform(1, 5))
            case "lose":
                raise Lost


def _next_step(call, number, last):
    if last.startswith("Published") or "You can report now" in last:
        return tool("report", status="ready", summary=f"Note {number} is added.")
    if "committed" in last.split():
        return tool("publish", title=f"Add note {number}", body="It adds one file.")
    commit = shell(COMMIT.format(number))
    return commit if call.step else tools(tool("acknowledge", text=f"I will add note {number}."), commit)
