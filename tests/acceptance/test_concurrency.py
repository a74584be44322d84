"""One Thread under load, on PostgreSQL, with two worker roles and a Redis that keeps losing everything."""

import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import redis
from django.conf import settings

from superagent.demo.configuration import github_tables
from superagent.demo.standins.model import tool, tools
from tests.support import typo_repository
from tests.support.installations.separate_roles import WORKERS, logs, separate_roles
from tests.support.model_scripts import IGNORE, task_of
from tests.support.waiting import until

pytestmark = pytest.mark.skipif(not settings.POSTGRES_DIRECTORY, reason="needs TEST_DATABASE=postgres")

FIFTY = ["thanks", "task", *["remark"] * 8] * 5
DONE = tool("report", status="ready", summary="Done.")
SHOWN = re.compile(r'"text": "@acme-agent (?P<text>(?P<kind>\w+) \d+)",\s+"trigger": (?P<trigger>\d+)')
DELIVERED = re.compile(r'"trigger": (?P<trigger>\d+),[^{}]+"text": "@acme-agent (?P<text>(?P<kind>\w+) \d+)"')


def route(call):
    """A Ticket stands on its batch's first message, and its scope says which that was."""
    requests = list(SHOWN.finditer(call.text))
    if not any(each["kind"] == "task" for each in requests):
        return IGNORE
    return tool("route", action="accept", reason="There is a task.", title="A task", scope=requests[0]["text"])


def work(call):
    """Keep only the remarks, so that every task comes round until a Ticket stands on it."""
    if call.results and call.results[-1].startswith("Not run"):  # one of the messages was another Ticket's
        return DONE
    _own, *others = [*SHOWN.finditer(call.text), *DELIVERED.finditer(call.text)]
    unwanted = {int(each["trigger"]) for each in others if each["kind"] != "remark"}
    return tools(*(tool("hand_back", reason="Other work.", trigger=trigger) for trigger in unwanted), DONE)


class WatchedModel:
    """Counts the Evals whose call is in flight, and can keep one there."""

    def __init__(self):
        self.in_flight = self.most_at_once = 0
        self.callers = Counter()
        self._lock = threading.Lock()
        self._holds = []

    def __call__(self, call):
        if task_of(call) == "work":
            return work(call)
        with self._lock:
            self.callers[call.model] += 1
            self.in_flight += 1
            self.most_at_once = max(self.most_at_once, self.in_flight)
            hold = self._holds.pop() if self._holds else None
        if hold:
            caught, released = hold
            caught.set()
            released.wait()
        answer = route(call) if task_of(call) == "route" else IGNORE
        with self._lock:
            self.in_flight -= 1
        return answer

    @contextmanager
    def holding_next_eval(self):
        caught, released = threading.Event(), threading.Event()
        self._holds.append((caught, released))
        try:
            yield caught
        finally:
            released.set()


class Crowd:
    """Posts messages all at once, every third of them twice."""

    def __init__(self, github, repository, pool):
        self._github, self._pool = github, pool
        self._issue = repository.open_issue(github.user("alice"), "Busy")
        self._posts = []
        self.written = []

    def post(self, kinds):
        texts = [f"{kind} {number}" for number, kind in enumerate(kinds, len(self.written))]
        self.written += texts
        events = [self._issue.add_comment(self._issue.user, f"@acme-agent {text}").delivery for text in texts]
        for number, event in enumerate(events):
            self._posts += [self._pool.submit(self._github.redeliver, event) for _ in range(1 if number % 3 else 2)]

    def statuses(self):
        return {post.result() for post in self._posts}

    def heard(self):
        return [comment for comment in self._issue.comments if comment.user == self._github.agent]


def is_at_rest(stack):
    """The Tickets are read twice: one that ends gives messages back, and a message that waits may start one."""
    tickets, triggers = stack.list("tickets"), stack.list("triggers")
    judged = {trigger for decision in stack.list("decisions") for trigger in decision["triggers"]}
    return (
        all(ticket["state"] == "ended" for ticket in tickets)
        and all(trigger["state"] != "waiting" and trigger["id"] in judged for trigger in triggers)
        and all(message["state"] != "pending" for message in stack.list("messages"))
        and stack.list("tickets") == tickets
    )


@pytest.mark.slow
def test_crowded_thread_has_one_eval_at_a_time_and_one_ticket_per_trigger(stack, shared_redis, github, model):
    model.script = watched = WatchedModel()
    repository = github.create_repository("acme/widgets", typo_repository.FILES)
    stack.configure(github_tables(github))

    def flush_during_an_eval(*, before, after):
        with watched.holding_next_eval() as caught, redis.Redis.from_url(shared_redis.url) as client:
            crowd.post(before)
            until(caught.is_set)
            client.flushall()
            crowd.post(after)
            assert crowd.statuses() == {200}
            # Readiness went with the flush. Once it is back, both roles have looked for work with no lock in the way.
            stack.until("the next sweep", stack.is_ready)
        assert watched.most_at_once == 1

    with separate_roles(stack, model), ThreadPoolExecutor(100) as pool:
        github.webhook_url = f"{stack.url}/webhooks/github/main/"
        crowd = Crowd(github, repository, pool)
        for messages in [FIFTY, ["remark"], ["remark"]]:
            flush_during_an_eval(before=messages, after=["remark", "thanks", "remark"])
        stack.until("rest", lambda: is_at_rest(stack))
        # A worker role keeps a Thread for as long as messages wait there, so the other may not have had its chance yet.
        while True:
            flush_during_an_eval(before=["thanks"], after=["thanks", "remark"])
            stack.until("rest", lambda: is_at_rest(stack))
            if watched.callers.keys() == WORKERS:
                break
        triggers, decisions, tickets = map(stack.list, ["triggers", "decisions", "tickets"])
        assert stack.list("attention") == []
        assert len(crowd.heard()) == len(stack.list("messages")) >= len(tickets)

    assert watched.most_at_once == 1
    texts = {trigger["id"]: trigger["text"].removeprefix("@acme-agent ") for trigger in triggers}
    assert sorted(texts.values()) == sorted(crowd.written)
    stood_on = Counter(ticket["mandate"]["scope"] for ticket in tickets)
    assert set(stood_on.values()) == {1}
    assert {text for text in crowd.written if text.startswith("task")} <= stood_on.keys()

    reasons = Counter(reason for decision in decisions for reason in decision["reasons"])
    assert reasons.keys() == {"explicit_request", "no_work_requested", "follow_up"}
    assert reasons["explicit_request"] == len(tickets)
    routed = Counter(texts[id] for each in decisions if each["reasons"] != ["follow_up"] for id in each["triggers"])
    assert all(times == 1 for text, times in routed.items() if text.startswith("remark"))
    assert not re.search("(?i)deadlock|traceback|error", logs(stack))
