"""The chaos run's team: alice, who asks for notes and merges the pull requests that she is told of."""

import threading
import time

# The wait is longer than a lost reply takes to be retried, so that a merge hides no repeat.
SECONDS_BEFORE_MERGING = 30


class Team:
    def __init__(self, github):
        self.github, self.alice = github, github.user("alice")
        self.repository = github.create_repository("acme/widgets")
        self.issues = {}
        self._told_at = {}
        self._lock = threading.Lock()

    def ask(self):
        """Make the next request, alternately in a new issue and in a comment on a new issue."""
        with self._lock:
            number = len(self.issues) + 1
            request = f"@{self.github.agent.login} Please add note {number}."
            issue = self.repository.open_issue(self.alice, f"Wish {number}", request if number % 2 else "")
            if not number % 2:
                issue.comment(self.alice, request)
            self.issues = self.issues | {number: issue}

    def pulls(self, number):
        return [pull for pull in self.repository.pulls if pull.title == f"Add note {number}"]

    def said(self, number):
        posts = [comment for issue in (self.issues[number], *self.pulls(number)) for comment in issue.comments]
        return [comment.body for comment in posts if comment.user == self.github.agent]

    def results(self, number):
        return [body for body in self.said(number) if f"Note {number} is added." in body]

    def merge(self):
        now = time.monotonic()
        for pull in self.repository.pulls:
            number = int(pull.title.split()[-1])
            if pull.state != "open" or not self.results(number):
                continue
            if now - self._told_at.setdefault(number, now) > SECONDS_BEFORE_MERGING:
                self.github.deliver(pull.merge(self.alice))
