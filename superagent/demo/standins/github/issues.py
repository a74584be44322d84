"""Issues, pull requests and what people leave on them.

A method that changes a post returns the events, for the caller to send. `at` is the change's time, by default now.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from superagent.demo.standins.exchange import Json
from superagent.demo.standins.github.rest import shapes
from superagent.demo.standins.github.site import User, now, stamp
from superagent.demo.standins.github.webhooks import Delivery

if TYPE_CHECKING:
    from superagent.demo.standins.github.repository import Repository
    from superagent.demo.standins.github.reviews import Remark, Review


@dataclass(frozen=True)
class Reaction:
    user: User
    content: str
    id: int = field(default=0, compare=False)
    created_at: str = field(default_factory=now, compare=False)


@dataclass(frozen=True)
class IssueEvent:
    """One of the issue events that REST lists."""

    id: int
    issue: "Issue"
    event: str
    actor: User
    at: str
    details: Json


class Post:
    """Something a person wrote, which others can react to."""

    delivery: Delivery
    """The event that announced the post."""
    node_id: str

    def __init__(self, repository: "Repository", user: User, body: str, at: datetime | None = None) -> None:
        self.repository = repository
        self.site = repository.site
        self.id = self.site.next_id()
        self.user = user
        self.body = body
        self.reactions: list[Reaction] = []
        self.created_at = self.updated_at = stamp(at)
        self.editor: User | None = None
        self.versions: list[tuple[str, str]] = []
        """Each body that an edited post has had, with its time. Only GraphQL shows the versions and the `editor`."""

    def rewrite(self, editor: User, body: str, at: datetime | None = None) -> str:
        """Replace the body, keep the old version, and return the time of the edit."""
        self.versions = [*(self.versions or [(self.created_at, self.body)]), (stamp(at), body)]
        self.body, self.editor = body, editor
        return self.versions[-1][0]

    def react(self, user: User, content: str) -> Reaction:
        """Add a reaction and return it; a repeat changes nothing. GitHub has no event for reactions."""
        with self.site.lock:
            for reaction in self.reactions:
                if (reaction.user, reaction.content) == (user, content):
                    return reaction
            self.reactions.append(Reaction(user, content, self.site.next_id()))
            return self.reactions[-1]


class Comment(Post):
    def __init__(self, issue: "Issue", user: User, body: str, at: datetime | None) -> None:
        super().__init__(issue.repository, user, body, at)
        self.issue = issue
        self.node_id = f"IC_{self.id}"
        self.html_url = f"{issue.html_url}#issuecomment-{self.id}"

    def __repr__(self) -> str:
        return f"<Comment by {self.user.login}: {self.body!r}>"

    def record(self, action: str, sender: User, **extra: object) -> Delivery:
        subjects = {"issue": shapes.issue(self.issue), "comment": shapes.comment(self)}
        return self.repository.record("issue_comment", action, sender, **subjects, **extra)

    def edit(self, sender: User, body: str, at: datetime | None = None) -> list[Delivery]:
        if body == self.body:
            return []
        changes = {"body": {"from": self.body}}
        self.updated_at = self.issue.updated_at = self.rewrite(sender, body, at)
        return [self.record("edited", sender, changes=changes)]


class Issue(Post):
    def __init__(self, repository: "Repository", user: User, title: str, body: str) -> None:
        super().__init__(repository, user, body)
        self.number = len(repository.issues) + 1
        self.title = title
        self.state = "open"
        self.closed_at: str | None = None
        self.comments: list[Comment] = []
        self.labels: list[str] = []
        self.assignees: list[User] = []
        self.events: list[IssueEvent] = []
        self.node_id = f"I_{self.id}"
        self.html_url = f"{repository.html_url}/issues/{self.number}"

    def __repr__(self) -> str:
        return f"<{type(self).__name__} #{self.number} {self.state}: {self.title!r}>"

    def as_pull(self) -> "Pull | None":
        return None

    def record(self, action: str, sender: User, at: datetime | None = None, **extra: object) -> Delivery:
        self.updated_at = stamp(at)
        return self.repository.record("issues", action, sender, issue=shapes.issue(self), **extra)

    def edit(
        self, sender: User, title: str | None = None, body: str | None = None, at: datetime | None = None
    ) -> list[Delivery]:
        title, body = self.title if title is None else title, self.body if body is None else body
        versions = {"title": (self.title, title), "body": (self.body, body)}
        changes = {name: {"from": old} for name, (old, new) in versions.items() if old != new}
        if title != self.title:
            self.log_event("renamed", sender, at, rename={"from": self.title, "to": title})
        if body != self.body:
            self.rewrite(sender, body, at)
        self.title = title
        return [self.record("edited", sender, at, changes=changes)] if changes else []

    def log_event(self, event: str, actor: User, at: datetime | None = None, **details: object) -> None:
        self.events.append(IssueEvent(self.site.next_id(), self, event, actor, stamp(at), details))

    def set_state(self, state: str, sender: User) -> list[Delivery]:
        if state == self.state:
            return []
        self.state = state
        self.closed_at = now() if state == "closed" else None
        return [self.record("closed" if state == "closed" else "reopened", sender)]

    def label(self, sender: User, name: str, at: datetime | None = None) -> list[Delivery]:
        if name in self.labels:
            return []
        self.labels.append(name)
        self.log_event("labeled", sender, at, label={"name": name, "color": "ededed"})
        return [self.record("labeled", sender, at, label=shapes.label(self.repository, name))]

    def unlabel(self, sender: User, name: str) -> list[Delivery]:
        self.labels.remove(name)
        return [self.record("unlabeled", sender, label=shapes.label(self.repository, name))]

    def assign(self, sender: User, assignee: User, at: datetime | None = None) -> list[Delivery]:
        if assignee in self.assignees:
            return []
        self.assignees.append(assignee)
        # Here GitHub may name the assignee as the actor.
        people = {"assignee": shapes.user(self.site, assignee), "assigner": shapes.user(self.site, sender)}
        self.log_event("assigned", assignee, at, **people)
        return [self.record("assigned", sender, at, assignee=shapes.user(self.site, assignee))]

    def unassign(self, sender: User, assignee: User) -> list[Delivery]:
        self.assignees.remove(assignee)
        return [self.record("unassigned", sender, assignee=shapes.user(self.site, assignee))]

    def comment(self, user: User, body: str, at: datetime | None = None) -> Comment:
        """Comment, and wait until the event is delivered."""
        comment = self.add_comment(user, body, at)
        self.site.webhooks.send(comment.delivery)
        return comment

    def add_comment(self, user: User, body: str, at: datetime | None = None) -> Comment:
        """Comment, leaving the event for the caller to send."""
        with self.site.lock:
            comment = Comment(self, user, body, at)
            self.comments.append(comment)
            self.updated_at = comment.created_at
            comment.delivery = comment.record("created", user)
            return comment


class Pull(Issue):
    def __init__(
        self, repository: "Repository", user: User, title: str, body: str, head: str, base: str, draft: bool
    ) -> None:
        super().__init__(repository, user, title, body)
        self.head = head
        self.base = base
        self.draft = draft
        self.html_url = f"{repository.html_url}/pull/{self.number}"
        self.node_id = f"PR_{self.id}"
        self.head_sha = self.base_sha = ""
        self.maintainer_can_modify = False
        self.lags = False
        """Whether it goes on showing its old head after a push, as GitHub may for some seconds."""
        self.reviews: list[Review] = []
        self.requested_reviewers: list[User] = []
        self.auto_merge_by: User | None = None
        self.mergeability_asked_for: tuple[str, str] | None = None
        """The head and base commits for which GitHub has been asked to work out whether they merge."""
        self.merged_by: User | None = None
        self.merge_commit_sha: str | None = None
        self._pin(repository.bare.heads())

    @property
    def head_repository(self) -> "Repository":
        return self.repository

    def as_pull(self) -> "Pull":
        return self

    def record(self, action: str, sender: User, at: datetime | None = None, **extra: object) -> Delivery:
        self.updated_at = stamp(at)
        subjects = {"number": self.number, "pull_request": shapes.pull(self)}
        return self.repository.record("pull_request", action, sender, **subjects, **extra)

    def follow(self, heads: dict[str, str], sender: User) -> list[Delivery]:
        """Catch up with the branches: an open pull request moves with its head, and closes if a branch is deleted."""
        if self.state != "open":
            return []
        if self.head not in heads or self.base not in heads:
            return self.set_state("closed", sender)
        if self.lags or heads[self.head] == self.head_sha:
            return []
        before = self.head_sha
        self._pin(heads)
        return [self.record("synchronize", sender, before=before, after=self.head_sha)]

    def set_state(self, state: str, sender: User) -> list[Delivery]:
        if state == self.state or self.merged_by:
            return []
        if state == "open":
            self._pin(self.repository.bare.heads())
        return super().set_state(state, sender)

    def merge(self, sender: User) -> list[Delivery]:
        """Make a merge commit on the base. GitHub announces a merge as `closed`, and never reopens the pull request."""
        with self.site.lock:
            caught_up = self.follow(self.repository.bare.heads(), sender)
            if self.state != "open" or self.draft:
                raise ValueError(f"{self!r} cannot be merged")
            message = f"Merge pull request #{self.number} from {self.repository.owner.login}/{self.head}"
            self.merge_commit_sha = self.repository.bare.merge(self.base, self.head_sha, message)
            self.state, self.closed_at, self.merged_by = "closed", now(), sender
            return [*caught_up, self.record("closed", sender)]

    def review(
        self, user: User, state: str, body: str = "", comments: Sequence["Remark"] = (), at: datetime | None = None
    ) -> "Review":
        """Review the head, and wait until the events are delivered. Each comment is a path, a line and a body."""
        review = self.add_review(user, state, body, comments, at)
        self.site.webhooks.send(*review.deliveries)
        return review

    def add_review(
        self, user: User, state: str, body: str = "", comments: Sequence["Remark"] = (), at: datetime | None = None
    ) -> "Review":
        """Review the head, leaving its `deliveries` for the caller to send."""
        from superagent.demo.standins.github.reviews import Review  # `reviews` imports this module

        with self.site.lock:
            return Review(self, user, state, body, at).submit(comments)

    def mark_ready(self, sender: User) -> list[Delivery]:
        if not self.draft:
            return []
        self.draft = False
        return [self.record("ready_for_review", sender)]

    def _pin(self, heads: dict[str, str]) -> None:
        self.head_sha, self.base_sha = heads[self.head], heads[self.base]
        self.repository.bare.git("update-ref", f"refs/pull/{self.number}/head", self.head_sha)
