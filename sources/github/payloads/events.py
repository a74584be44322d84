"""What can happen on an issue or a pull request, as Events.

A key uses only what webhooks and the REST API both tell, so one act has one key by whichever route it is heard.
"""

import hashlib
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from policy.gate import Addressing
from sources.github.payloads.mentions import mentions, without_mention
from sources.github.payloads.objects import Issue, Post, RepositoryName
from sources.github.settings import Scope
from superagent.core.ports.events import Actor, Event, HostWords, Message, ThreadFacts

# A webhook has the time of the issue's update, and a poll that of the issue event.
ROUTES_DIFFER_SECONDS = 2


class Handover(StrEnum):
    """The ways to hand work to the agent without writing a message."""

    LABELLED = "labelled"
    ASSIGNED = "assigned"


@dataclass(frozen=True)
class IssueContext:
    """The issue or pull request on which something happened, and the Events for that. `login` is the agent's."""

    repository: RepositoryName
    issue: Issue
    scope: Scope
    login: str

    def created(self, post: Post) -> Event:
        is_opening = post is self.issue
        return Event(
            key=f"{self._subject(post)}:created",
            thread=self.thread,
            twins=(f"{self._subject(post)}:mentioned",),
            strand=post.strand,
            message=post.message(self.login),
            scope=self.scope,
            addressing=Addressing.MENTION if mentions(post.body, self.login) else Addressing.NONE,
            handle=self.issue.opening_handle if is_opening else post.handle(self.issue.number),
            remainder=without_mention(post.body, self.login),
            # GitHub's clock counts whole seconds, and its ids only grow.
            sequence=0 if is_opening else post.id % 2**63,
        )

    def mention_added(self, post: Post, at: datetime | None = None) -> Event:
        """Returns the Event of an edit that added a mention, dated at the edit. A message has at most one."""
        event = self.created(post)
        message = event.message.model_copy(update={"at": at or post.changed_at})
        return replace(event, key=f"{self._subject(post)}:mentioned", twins=(event.key,), message=message)

    def edited(self, post: Post, editor: Actor) -> Event:
        """Returns the Event of an edit: the new text, sent by the editor. An opening's text starts with the title."""
        event = replace(self.created(post), twins=(), addressing=Addressing.NONE, remainder="", is_edit=True)
        text = f"{self.issue.title}\n\n{post.body}" if post is self.issue else post.body
        message = Message(actor=editor, text=text, url=post.html_url, at=post.changed_at)
        key = f"{self._subject(post)}:edited:{hashlib.sha256(text.encode()).hexdigest()[:16]}"
        return replace(event, key=key, message=message)

    def handed_over(self, how: Handover, actor: Actor, at: datetime) -> Event:
        """Returns the Event of a label or an assignment. A webhook gives it no id, so its key is the actor and time."""
        # A stored Trigger with the issue's own address would count as a version of the issue's text.
        url = f"{self.issue.html_url}#{how}"
        act, second = f"{self.thread.key}:{how}:{actor.id}", int(at.timestamp())
        return Event(
            key=f"{act}:{second}",
            twins=tuple(f"{act}:{second + off}" for off in range(-ROUTES_DIFFER_SECONDS, ROUTES_DIFFER_SECONDS + 1)),
            thread=self.thread,
            message=Message(actor=actor, text=HostWords[how.name].value, url=url, at=at),
            scope=self.scope,
            addressing=Addressing.MENTION,
            handle=self.issue.opening_handle,
        )

    @property
    def thread(self) -> ThreadFacts:
        return self.issue.thread(self.repository, opening=self.issue.message(self.login))

    def _subject(self, post: Post) -> str:
        # An issue and a pull request have different ids in different replies, so they go by their number.
        return self.thread.key if post is self.issue else post.subject
