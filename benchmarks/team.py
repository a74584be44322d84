"""A running `serve`, the stand-ins, and a person who asks for work."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

from benchmarks.flood import Address, on_the_wire
from benchmarks.testbed import Testbed
from superagent.demo.configuration import github_tables, model_table
from superagent.demo.stack import Stack
from superagent.demo.standins.github import GitHub
from superagent.demo.standins.github.issues import Issue
from superagent.demo.standins.github.repository import Repository
from superagent.demo.standins.model import Call, Reply, Script, ScriptedModel, in_order, tool
from tests.support import typo_repository

COMMIT = "sed -i s/Welcom/Welcome/ greet.sh && git commit -qam 'Fix the typo'"
POLL_SECONDS = 0.002
MOST_SECONDS = 600


@dataclass(frozen=True)
class Team:
    stack: Stack
    github: GitHub
    model: ScriptedModel
    repository: Repository

    @property
    def address(self) -> Address:
        return "127.0.0.1", urlsplit(self.stack.url).port

    def comments(self, author: str, text: str, count: int, *, issues: int) -> list[bytes]:
        """Returns the unsent webhooks of `count` comments, spread over new issues that are no Threads yet."""
        user, listening, self.github.webhook_url = self.github.user(author), self.github.webhook_url, None
        opened = [self.repository.open_issue(user, "A wish", typo_repository.REPORT) for _ in range(issues)]
        self.github.webhook_url = listening
        return [on_the_wire(opened[number % issues].add_comment(user, text).delivery) for number in range(count)]

    def seconds_to_pull_request(self) -> float:
        """Make one request and time it. Returns only after its result."""
        started, before = time.monotonic(), len(self.repository.pulls)
        issue = self.ask()
        self.wait_for_pull_requests(before + 1)
        seconds = time.monotonic() - started
        self.stack.until("the result", lambda: issue.comments)
        time.sleep(1)  # for what follows the result, which must not slow the next measurement
        return seconds

    def ask(self) -> Issue:
        request = f"@{self.github.agent.login} {typo_repository.REPORT}"
        return self.repository.open_issue(self.github.user("alice"), typo_repository.TITLE, request)

    def wait_for_pull_requests(self, count: int) -> None:
        deadline = time.monotonic() + MOST_SECONDS
        while len(self.repository.pulls) < count:
            if time.monotonic() > deadline:
                raise TimeoutError(f"Only {len(self.repository.pulls)} of {count} pull requests came.")
            time.sleep(POLL_SECONDS)

    def finish(self, count: int) -> None:
        """Make that many requests at once, and wait for their results."""
        issues = [self.ask() for _ in range(count)]
        self.stack.until("the results", lambda: all(issue.comments for issue in issues), MOST_SECONDS)


def fixing(*, looks: int = 0, seconds: float = 0) -> Script:
    """Returns a script that runs `looks` commands, commits, publishes and reports. Each call takes `seconds`."""
    worker = in_order(
        *(tool("shell", command=f"sed -n {line + 1}p README.md") for line in range(looks)),
        tool("shell", command=COMMIT),
        tool("publish", title="Fix the typo", body="It is one word."),
        tool("report", status="ready", summary="The typo is fixed."),
    )

    def script(call: Call) -> Reply:
        time.sleep(seconds)
        return typo_repository.script(call) if "route" in call.tools else worker(call)

    return script


@contextmanager
def serving(testbed: Testbed, script: Script, **variables: str) -> Iterator[Team]:
    with (
        testbed.stack(**variables) as stack,
        GitHub(stack.directory / "github") as github,
        ScriptedModel(script) as model,
    ):
        github.quota.limit = 1_000_000
        repository = github.create_repository("acme/widgets", typo_repository.FILES)
        stack.configure(github_tables(github) + model_table(model))
        stack.start()
        github.webhook_url = f"{stack.url}/webhooks/github/main/"
        try:
            yield Team(stack, github, model, repository)
        finally:
            stack.stop()
