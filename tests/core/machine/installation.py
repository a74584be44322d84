"""An empty installation and its stand-ins, made anew for each example."""

import tomllib
from datetime import timedelta

from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from executor.directories import TicketDirectory
from superagent.demo.configuration import github_tables, model_table
from superagent.demo.standins.github import GitHub
from superagent.ops.configuration import config_change
from superagent.work import broker


class Installation:
    def __init__(self, directory, model, settings):
        call_command("flush", interactive=False, inhibit_post_migrate=True)
        broker.client().flushall()
        settings.WORK_DIRECTORY = directory / "work"
        self.github = GitHub(directory / "github")
        self.repository = self.github.create_repository("acme/widgets")
        self.base = self.repository.head("main")
        self._client = Client()
        self._start = timezone.now() + timedelta(hours=1)
        self.configure(tomllib.loads(github_tables(self.github) + model_table(model)))

    def configure(self, tables):
        config_change.apply(tables, author="test")

    def thread_of(self, issue):
        return f"{self.repository.full_name}#{issue.number}"

    def comment(self, issue, author, text, number):
        """GitHub's clock counts whole seconds. Which comments share one must not depend on the machine's speed."""
        return issue.add_comment(self.github.user(author), text, at=self._start + timedelta(seconds=number // 3))

    def deliver(self, delivery):
        reply = self._client.post("/webhooks/github/main/", delivery.body, "application/json", headers=delivery.headers)
        assert reply.status_code == 200, reply.content
        return reply.json()["outcome"]

    def keep_commit(self, ticket_id):
        """Give the host a commit to push for this Ticket, without a clone or a sandbox."""
        kept, branch = TicketDirectory(ticket_id).kept, f"prepared{ticket_id}"
        if not kept.exists():
            kept.parent.mkdir(parents=True)
            kept.symlink_to(self.repository.path)
            self.repository.commit(branch, {f"{branch}.txt": "A fix.\n"})
        return self.repository.head(branch)
