"""From a webhook's payload to an Event, with no network call."""

from pydantic import BaseModel

from policy.gate import Addressing
from sources.github.bodies import opens_like_the_agents
from sources.github.mentions import mentions
from sources.github.objects import Issue, Post, RepositoryName
from sources.github.settings import Scope
from superagent.core.ports import Event

# The events and actions that carry a new message. GitHub keeps adding others.
MESSAGES: dict[tuple[str, str], Scope] = {
    ("issues", "opened"): "issues",
    ("pull_request", "opened"): "pulls",
    ("issue_comment", "created"): "comments",
}


class Filtered(Exception):
    """Understood, and of no interest."""


class Envelope(BaseModel):
    repository: RepositoryName


class _Changes(BaseModel):
    old_issue: object = None


class _Opened(Envelope):
    issue: Issue
    changes: _Changes | None = None


class _PullOpened(Envelope):
    pull_request: Issue


class _Commented(Envelope):
    issue: Issue
    comment: Post


def scope_of(event: str, action: object) -> Scope:
    if scope := MESSAGES.get((event, str(action))):
        return scope
    raise Filtered("this kind of event is not used")


def translate(scope: Scope, payload: object, *, login: str) -> Event:
    """Raises Filtered, or pydantic's ValidationError."""
    repository, issue, post = _parts(scope, payload)
    # The token may be that of a listed person, whom the agent would then take its own words for.
    if post.is_by(login) or opens_like_the_agents(post.body):
        raise Filtered("the agent's own message")
    thread = issue.thread(repository, opening=issue.message)
    # An issue and a pull request have different ids in different replies, so they go by their number.
    subject = thread.key if post is issue else f"comment/{post.id}"
    return Event(
        key=f"{subject}:created",
        thread=thread,
        message=post.message,
        scope=scope,
        addressing=Addressing.MENTION if mentions(post.body, login) else Addressing.NONE,
        handle=f"issues/{issue.number}" if post is issue else f"issues/comments/{post.id}",
    )


def _parts(scope: Scope, payload: object) -> tuple[RepositoryName, Issue, Post]:
    if scope == "comments":
        commented = _Commented.model_validate(payload)
        return commented.repository, commented.issue, commented.comment
    if scope == "pulls":
        pull = _PullOpened.model_validate(payload)
        return pull.repository, pull.pull_request, pull.pull_request
    opened = _Opened.model_validate(payload)
    if opened.changes and opened.changes.old_issue:
        raise Filtered("the issue was transferred; its text is no new request")
    return opened.repository, opened.issue, opened.issue
