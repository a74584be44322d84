"""From a webhook's payload to an Event, with no network call."""

from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from sources.github.causes import EventCause
from sources.github.payloads.events import Handover, Scene, is_the_agents
from sources.github.payloads.mentions import mentions
from sources.github.payloads.objects import Issue, Numbered, Post, RepositoryName, User, actor_of, is_account
from sources.github.payloads.reviews import InlineComment, Review
from sources.github.settings import Scope
from superagent.config.text import Text
from superagent.core.causes import DeliveryCause
from superagent.core.ports.events import Event

# The events and actions that can carry a request. GitHub keeps adding others.
HEARD: dict[str, tuple[Scope, tuple[str, ...]]] = {
    "issues": ("issues", ("opened", "edited", "labeled", "assigned")),
    "pull_request": ("pulls", ("opened", "edited", "labeled", "assigned")),
    "issue_comment": ("comments", ("created", "edited")),
    "pull_request_review": ("comments", ("submitted", "edited")),
    "pull_request_review_comment": ("comments", ("created", "edited")),
}
PULL_CHANGES = ("closed", "reopened", "ready_for_review", "converted_to_draft", "synchronize")


class Filtered(Exception):
    """Understood, and of no interest."""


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


class _Act(Envelope):
    action: str
    issue: Issue = Field(validation_alias=AliasChoices("issue", "pull_request"))
    sender: User | None = None
    changes: _Changes | None = None
    label: _Label | None = None
    assignee: User | None = None

    @property
    def post(self) -> Post:
        return self.issue


class _CommentAct(_Act):
    comment: Post

    @property
    def post(self) -> Post:
        return self.comment


class _InlineAct(_CommentAct):
    comment: InlineComment


class _ReviewAct(_Act):
    review: Review

    @property
    def post(self) -> Post:
        return self.review.model_copy(update={"updated_at": max(self.issue.changed_at, self.review.changed_at)})


_ACTS: dict[str, type[_Act]] = {
    "issue_comment": _CommentAct,
    "pull_request_review": _ReviewAct,
    "pull_request_review_comment": _InlineAct,
}


class _IssueChanged(Envelope):
    issue: Numbered


class _PullChanged(Envelope):
    pull_request: Numbered


def changed_pull(event: str, payload: dict[str, Any]) -> str | None:
    """The key of the pull request whose state this event is about, if it is about one."""
    is_dismissal = (event, payload.get("action")) == ("pull_request_review", "dismissed")
    if not is_dismissal and (event != "pull_request" or payload.get("action") not in PULL_CHANGES):
        return None
    changed = _PullChanged.model_validate(payload)
    return changed.pull_request.thread(changed.repository).key


def closed_issue(event: str, payload: dict[str, Any]) -> str | None:
    if (event, payload.get("action")) != ("issues", "closed"):
        return None
    changed = _IssueChanged.model_validate(payload)
    return changed.issue.thread(changed.repository).key


def scope_of(event: str, action: object) -> Scope:
    scope, actions = HEARD.get(event, (None, ()))
    if scope and action in actions:
        return scope
    raise Filtered(EventCause.UNUSED_EVENT())


def translate(scope: Scope, payload: object, *, login: str, label: str = "", event: str = "") -> Event:
    """Raises Filtered, or pydantic's ValidationError."""
    act = _ACTS.get(event, _CommentAct if scope == "comments" else _Act).model_validate(payload)
    scene = Scene(act.repository, act.issue, scope, login)
    match act.action:
        case "labeled":
            if not (label and act.label and act.label.name.casefold() == label.casefold()):
                raise Filtered(EventCause.OTHER_LABEL())
            return _handed_over(Handover.LABELLED, act, scene)
        case "assigned":
            if not is_account(act.assignee, login):
                raise Filtered(EventCause.OTHER_ASSIGNEE())
            return _handed_over(Handover.ASSIGNED, act, scene)
        case "edited":
            return _edited(act, scene)
    if act.changes and act.changes.old_issue:
        raise Filtered(EventCause.TRANSFERRED())
    return scene.created(_unless_the_agents(act.post, login))


def _handed_over(how: Handover, act: _Act, scene: Scene) -> Event:
    if is_account(act.sender, scene.login):
        raise Filtered(EventCause.OWN_ACT())
    return scene.handed_over(how, actor_of(act.sender), at=act.issue.changed_at)


def _edited(act: _Act, scene: Scene) -> Event:
    post, editor, changes = act.post, actor_of(act.sender), act.changes or _Changes()
    if is_account(act.sender, scene.login) or not (changes.body or changes.title):
        raise Filtered(EventCause.OWN_EDIT())
    # Whoever can write to the repository can edit anyone's message.
    by_author = post.actor.id and post.actor.id == editor.id
    if by_author and changes.body and mentions(post.body, scene.login) and not mentions(changes.body.text, scene.login):
        return scene.mention_added(_unless_the_agents(post, scene.login))
    return scene.edited(post, editor)


def _unless_the_agents(post: Post, login: str) -> Post:
    if is_the_agents(post, login):
        raise Filtered(DeliveryCause.OWN_MESSAGE())
    return post
