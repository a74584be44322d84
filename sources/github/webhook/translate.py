"""Translating a webhook's payload into an Event, with no network call."""

from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from sources.github.causes import EventCause
from sources.github.payloads.agent_posts import is_the_agents
from sources.github.payloads.events import Handover, IssueContext
from sources.github.payloads.mentions import mentions
from sources.github.payloads.objects import Issue, Numbered, Post, RepositoryName, User, actor_of, is_account
from sources.github.payloads.reviews import InlineComment, PullReview
from sources.github.settings import Scope
from sources.webhooks import Filtered
from superagent.config.text import Text
from superagent.core.causes import DeliveryCause
from superagent.core.ports.events import Event

# The events and actions that can carry a request. GitHub keeps adding others.
REQUEST_EVENTS: dict[str, tuple[Scope, tuple[str, ...]]] = {
    "issues": ("issues", ("opened", "edited", "labeled", "assigned")),
    "pull_request": ("pulls", ("opened", "edited", "labeled", "assigned")),
    "issue_comment": ("comments", ("created", "edited")),
    "pull_request_review": ("comments", ("submitted", "edited")),
    "pull_request_review_comment": ("comments", ("created", "edited")),
}
PULL_CHANGES = ("closed", "reopened", "ready_for_review", "converted_to_draft", "synchronize")


class Envelope(BaseModel):
    repository: RepositoryName


class _Former(BaseModel):
    text: Text = Field(alias="from")


class _Changes(BaseModel):
    old_issue: object = None
    body: _Former | None = None
    title: object = None


class _Label(BaseModel):
    name: Text


class _IssueAct(Envelope):
    action: str
    issue: Issue = Field(validation_alias=AliasChoices("issue", "pull_request"))
    sender: User | None = None
    changes: _Changes | None = None
    label: _Label | None = None
    assignee: User | None = None

    @property
    def post(self) -> Post:
        return self.issue


class _CommentAct(_IssueAct):
    comment: Post

    @property
    def post(self) -> Post:
        return self.comment


class _InlineAct(_CommentAct):
    comment: InlineComment


class _ReviewAct(_IssueAct):
    review: PullReview

    @property
    def post(self) -> Post:
        return self.review.model_copy(update={"updated_at": max(self.issue.changed_at, self.review.changed_at)})


_ACTS: dict[str, type[_IssueAct]] = {
    "issue_comment": _CommentAct,
    "pull_request_review": _ReviewAct,
    "pull_request_review_comment": _InlineAct,
}


class _IssueChanged(Envelope):
    issue: Numbered


class _PullChanged(Envelope):
    pull_request: Numbered


def changed_thread(event: str, payload: dict[str, Any]) -> str | None:
    """Returns the Thread's key if the event says that a pull request's state has changed, or an issue's has."""
    action = payload.get("action")
    if (event == "pull_request" and action in PULL_CHANGES) or (event, action) == ("pull_request_review", "dismissed"):
        pull = _PullChanged.model_validate(payload)
        return pull.pull_request.thread(pull.repository).key
    if event == "issues" and action in ("closed", "reopened"):
        changed = _IssueChanged.model_validate(payload)
        return changed.issue.thread(changed.repository).key
    return None


def edited_pull_request(event: str, payload: dict[str, Any]) -> str | None:
    """Returns the Thread's key if the event says that a pull request's title, body or base was edited."""
    if (event, payload.get("action")) != ("pull_request", "edited"):
        return None
    pull = _PullChanged.model_validate(payload)
    return pull.pull_request.thread(pull.repository).key


def scope_of(event: str, action: object) -> Scope:
    scope, actions = REQUEST_EVENTS.get(event, (None, ()))
    if scope and action in actions:
        return scope
    raise Filtered(EventCause.UNUSED_EVENT())


def act_of(scope: Scope, payload: object, event: str) -> _IssueAct:
    return _ACTS.get(event, _CommentAct if scope == "comments" else _IssueAct).model_validate(payload)


def translate(scope: Scope, payload: object, *, login: str, label: str = "", event: str = "") -> Event:
    """Returns the payload's Event. Raises Filtered, or pydantic's ValidationError."""
    act = act_of(scope, payload, event)
    context = IssueContext(act.repository, act.issue, scope, login)
    match act.action:
        case "labeled" if not (label and act.label and act.label.name.casefold() == label.casefold()):
            raise Filtered(EventCause.OTHER_LABEL())
        case "assigned" if not is_account(act.assignee, login):
            raise Filtered(EventCause.OTHER_ASSIGNEE())
        case "labeled" | "assigned":
            if is_account(act.sender, login):
                raise Filtered(EventCause.OWN_ACT())
            how = Handover.LABELLED if act.action == "labeled" else Handover.ASSIGNED
            return context.handed_over(how, actor_of(act.sender), at=act.issue.changed_at)
        case "edited":
            return _edited(act, context)
    if act.changes and act.changes.old_issue:
        raise Filtered(EventCause.TRANSFERRED())
    return context.created(_unless_the_agents(act.post, login))


def _edited(act: _IssueAct, context: IssueContext) -> Event:
    post, editor, changes, login = act.post, actor_of(act.sender), act.changes or _Changes(), context.login
    if is_account(act.sender, login) or not (changes.body or changes.title):
        raise Filtered(EventCause.OWN_EDIT())
    # Whoever can write to the repository can edit anyone's message.
    by_author = post.actor.id and post.actor.id == editor.id
    if by_author and changes.body and mentions(post.body, login) and not mentions(changes.body.text, login):
        return context.mention_added(_unless_the_agents(post, login))
    return context.edited(post, editor)


def _unless_the_agents(post: Post, login: str) -> Post:
    if is_the_agents(post, login):
        raise Filtered(DeliveryCause.OWN_MESSAGE())
    return post
