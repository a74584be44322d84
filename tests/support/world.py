"""A `World` is an installation in the test's process: real HTTP, git, Redis and sandbox, with threads for Celery."""

import tomllib
from concurrent.futures import ThreadPoolExecutor

from django.db import connection
from django.db.models.functions import Now
from django.utils import timezone

from superagent.core.effects.models import Effect
from superagent.core.evals.models import Decision
from superagent.core.tickets.models import Ticket
from superagent.demo.configuration import app_table, github_tables, model_table
from superagent.ops.configuration import config_change
from superagent.work.models import Hold, Work
from superagent.work.queues import Queue
from superagent.work.run import drain
from tests.support import typo_repository
from tests.support.model_scripts import FIX, playing, task_of
from tests.support.waiting import until


def configure(toml):
    return config_change.apply(tomllib.loads(toml), author="test")


def in_thread(function, *arguments):
    """The body of a thread that uses the database."""
    try:
        return function(*arguments)
    finally:
        connection.close()


def reactions(post):
    return [reaction.content for reaction in post.reactions]


class World:
    """alice is on the allowed list of the public repository acme/widgets. mallory is not."""

    def __init__(self, github, model, url):
        self.github, self.model, self.url = github, model, url
        self.alice, self.mallory = github.user("alice"), github.user("mallory")
        self.repository = github.create_repository("acme/widgets", typo_repository.FILES)
        github.webhook_url = f"{url}/webhooks/github/main/"
        configure(github_tables(github) + model_table(model))
        self.play(*FIX)

    def as_app(self):
        """From now on the agent is a GitHub App, installed on the repository."""
        app = self.github.create_app(self.repository)
        configure(app_table(app))
        return app

    def play(self, *steps, **routing):
        self.model.script = playing(*steps, **routing)

    def request(self, text="@acme-agent please fix this", by=None):
        """Open an issue and comment on it. Nothing runs yet."""
        self.issue = self.repository.open_issue(self.alice, typo_repository.TITLE, typo_repository.REPORT)
        return self.issue.comment(by or self.alice, text)

    def accept(self):
        """A new request's Ticket, whose worker has not started."""
        self.request()
        self.work("evals")
        return self.ticket

    def write(self, text, *queues, by=None):
        """Comment on the latest issue, then work."""
        comment = self.issue.comment(by or self.alice, text)
        self.work(*queues)
        return comment

    def report_unasked(self, *queues, mode="auto"):
        """alice opens an issue and mentions nobody, where the agent hears every issue."""
        configure(f'sources.widgets.receive_all = ["issues"]\npolicy.mode = "{mode}"')
        self.issue = self.repository.open_issue(self.alice, typo_repository.TITLE, typo_repository.REPORT)
        self.work(*queues)

    def run(self, *steps, **routing):
        """Play these steps for a new request, and return its Ticket."""
        self.play(*steps, **routing)
        self.request()
        self.work()
        return self.ticket

    def work(self, *queues):
        """Run all work that is due, and what it makes due."""
        queues = [Queue(name) for name in queues or Queue]
        running = {}

        def is_quiet():
            for queue in [queue for queue, thread in running.items() if thread.done()]:
                running.pop(queue).result()
            if not running:
                self.github.flush()
            due = set(Work.objects.claimable().values_list("queue", flat=True))
            for queue in queues:
                if queue in due and queue not in running:
                    running[queue] = pool.submit(in_thread, drain, queue)
            return not running

        with ThreadPoolExecutor(len(queues)) as pool:
            until(is_quiet)

    def later(self, *queues):
        """Let every delay pass, then work."""
        Effect.objects.update(not_before=timezone.now())
        Hold.objects.update(until=timezone.now())
        Work.objects.update(due_at=Now())
        self.work(*queues)

    @property
    def ticket(self):
        return Ticket.objects.latest("id")

    @property
    def decision(self):
        return Decision.objects.latest("id")

    @property
    def said(self):
        """The agent's comments on the latest issue."""
        return [comment.body for comment in self.issue.comments if comment.user == self.github.agent]

    @property
    def worker_calls(self):
        return self.calls("work")

    def calls(self, task):
        return [call for call in self.model.calls if task_of(call) == task]

    @property
    def results(self):
        """The tool results that the worker's last call showed the model."""
        return self.worker_calls[-1].results
