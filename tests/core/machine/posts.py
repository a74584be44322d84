"""What the agent sent, as its receivers got it: the GitHub stand-in, and the operators' Threads."""

import re
from dataclasses import dataclass

from superagent.core.effects.models import Effect
from tests.core.machine.history import Job, Words
from tests.core.machine.team import OPERATOR

NOTICES = {
    "I can't start on this": "cannot start",
    "I am already working on this": "duplicate",
    "I can't do that": "cannot do",
    "Nothing runs for this conversation": "duplicate",
}
HOST_WORDS = {"I can't go on": "blocked", "I couldn't finish": "failed", "The pull request was": "closing"}
SETTLING = ("answer", "question", "ready", "blocked", "failed", "dropped", "closing", "cannot do")


@dataclass(frozen=True)
class Post:
    step: int
    thread: str | None
    purpose: str
    job: Job | None  # None for a host notice
    words: Words | None = None  # None where the host worded it
    key: str | None = None


class Receiver:
    def __init__(self, installation, history):
        self._installation, self._history = installation, history
        self._seen = set()
        self._requests_seen = 0

    def collect(self):
        """The Posts since the last call. They are added to the History, and settle what they answer."""
        new = [*self._comments(), *self._publications(), *self._to_operators()]
        self._history.posts += new
        for message in self._history.messages:
            if message.post and any(each.content == "+1" for each in message.post.reactions):
                message.owed = False
            if any(_settles(post, message) for post in new):
                message.owed = False
        return new

    def _comments(self):
        for issue in self._installation.repository.issues:
            for comment in issue.comments:
                if comment.user == self._installation.github.agent and comment not in self._seen:
                    self._seen.add(comment)
                    key = re.search(r"superagent:(\w+)", comment.body)[1]
                    yield self._post(self._installation.thread_of(issue), comment.body, key)

    def _publications(self):
        requests = self._installation.github.requests[self._requests_seen :]
        self._requests_seen += len(requests)
        for request in requests:
            if request.method == "POST" and (asked := re.search(r"/pulls/(\d+)/requested_reviewers", request.path)):
                [pull] = [each for each in self._installation.repository.pulls if each.number == int(asked[1])]
                yield Post(self._history.step, None, "review request", self._words_in(pull.body).job)
            elif request.method != "GET" and "/pulls" in request.path:
                words = self._words_in(request.json["body"])
                yield Post(self._history.step, None, "pull request", words.job)
            elif request.method == "POST" and (ref := re.search(rb"refs/heads/\S+-(\d+)\0", request.body)):
                yield Post(self._history.step, None, "push", self._history.jobs[int(ref[1])])
        for pull in self._installation.repository.pulls:
            self._words_in(pull.body).job.threads[self._installation.thread_of(pull)] = 0

    def _to_operators(self):
        """The panel shows these rows as the conversation."""
        sent = Effect.objects.filter(thread__source=OPERATOR, state="sent").exclude(purpose="publication")
        for key, thread, trigger, payload in sent.values_list("key", "thread__name", "trigger", "payload"):
            if key not in self._seen:
                self._seen.add(key)
                if "text" in payload:
                    yield self._post(thread, payload["text"], key.hex)
                elif payload["reaction"] != "accepted":
                    self._history.message_of(trigger).owed = False

    def _post(self, thread, text, key):
        step = self._history.step
        if words := self._words_in(text):
            return Post(step, thread, words.purpose, words.job, words, key)
        if cause := _first_in(text, NOTICES):
            return Post(step, thread, cause, None, key=key)
        purpose = _first_in(text, HOST_WORDS)
        assert purpose, f"nobody meant to say {text!r}"
        # The host's own wording does not tell which Ticket it speaks for.
        return Post(step, thread, purpose, self._history.jobs[Effect.objects.get(key=key).ticket_id], key=key)

    def _words_in(self, text):
        found = re.search(r"Words no\. (\d+)", text)
        return found and self._history.words[int(found[1])]


def _first_in(text, phrases):
    return next((name for phrase, name in phrases.items() if phrase in text), None)


def _settles(post, message):
    if post.thread != message.thread or post.purpose not in SETTLING:
        return False
    if post.purpose == "answer":
        return message is post.words.to
    return not post.words or message in post.words.read
