"""Issues, pull requests and what people leave on them."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from superagent.demo.standins.github import shapes
from superagent.demo.standins.github.site import User, now
from superagent.demo.standins.github.webhooks import Delivery

if TYPE_CHECKING:
    from superagent.demo.standins.github.repository import Repository


@dataclass(frozen=True)
class Reaction:
    user: User
    content: str
    id: int = field(default=0, compare=False)
    created_at: str = field(default_factory=now, compare=False)


class Post:
    """Something a person wrote, which others can react to."""

    delivery: Delivery
    """The event that announced it."""

    def __init__(self, repository: "Repository", user: User, body: str) -> None:
        self.repository = repository
        self.site = repository.site
        self.id = self.site.next_id()
        self.user = user
        self.body = body
        self.reactions: list[Reaction] = []
        self.created_at = self.updated_at = now()

    def react(self, user: User, content: str) -> Reaction:
        """A repeat changes nothing. GitHub has no event for reactions."""
        with self.site.lock:
            for reaction in self.reactions:
                if (reaction.user, reaction.content) == (user, content):
                    return reaction
            self.reactions.append(Reaction(user, content, self.site.next_id()))
            return self.reactions[-1]


class Comment(Post):
    def __init__(self, issue: "Issue", user: User, body: str) -> None:
        super().__init__(issue.repository, user, body)
        self.issue = issue
        self.html_url = f"{issue.html_url}#issuecomment-{self.id}"

    def __repr__(self) -> str:
        return f"<Comment by {self.user.login}: {self.body!r}>"


class Issue(Post):
    def __init__(self, repository: "Repository", number: int, user: User, title: str, body: str) -> None:
        super().__init__(repository, user, body)
        self.number = number
        self.title = title
        self.state = "open"
        self.closed_at: str | None = None
        self.comments: list[Comment] = []
        self.html_url = f"{repository.html_url}/issues/{number}"

    def __repr__(self) -> str:
        return f"<{type(self).__name__} #{self.number} {self.state}: {self.title!r}>"

    def as_pull(self) -> "Pull | None":
        return None

    def comment(self, user: User, body: str) -> Comment:
        """Comment, and wait until the event is delivered."""
        comment = self.add_comment(user, body)
        self.site.webhooks.send(comment.delivery)
        return comment

    def add_comment(self, user: User, body: str) -> Comment:
        """Comment, leaving the event for the caller to send."""
        with self.site.lock:
            comment = Comment(self, user, body)
            self.comments.append(comment)
            self.updated_at = comment.created_at
            comment.delivery = self.repository.record(
                "issue_comment", "created", user, issue=shapes.issue(self), comment=shapes.comment(comment)
            )
            return comment


class Pull(Issue):
    """Its changes return the events that they record, for the caller to send."""

    def __init__(
        self,
        repository: "Repository",
        number: int,
        user: User,
        title: str,
        body: str,
        head: str,
        base: str,
        draft: bool,
    ) -> None:
        super().__init__(repository, number, user, title, body)
        self.head = head
        self.base = base
        self.draft = draft
        self.html_url = f"{repository.html_url}/pull/{number}"
        self.node_id = f"PR_{self.id}"
        self.head_sha = self.base_sha = ""
        self._pin(repository.bare.heads())

    def as_pull(self) -> "Pull":
        return self

    def record(self, action: str, sender: User, **extra: object) -> Delivery:
        self.updated_at = now()
        return self.repository.record(
            "pull_request", action, sender, number=self.number, pull_request=shapes.pull(self), **extra
        )

    def follow(self, heads: dict[str, str], sender: User) -> list[Delivery]:
        """Catch up with the branches: an open pull request moves with its head, and closes if either is deleted."""
        if self.state != "open":
            return []
        if self.head not in heads or self.base not in heads:
            return self.set_state("closed", sender)
        if heads[self.head] == self.head_sha:
            return []
        before = self.head_sha
        self._pin(heads)
        return [self.record("synchronize", sender, before=before, after=self.head_sha)]

    def edit(self, sender: User, title: str, body: str) -> list[Delivery]:
        versions = {"title": (self.title, title), "body": (self.body, body)}
        changes = {name: {"from": old} for name, (old, new) in versions.items() if old != new}
        self.title, self.body = title, body
        return [self.record("edited", sender, changes=changes)] if changes else []

    def set_state(self, state: str, sender: User) -> list[Delivery]:
        if state == self.state:
            return []
        if state == "open":
            self._pin(self.repository.bare.heads())
        self.state = state
        self.closed_at = now() if state == "closed" else None
        return [self.record("closed" if state == "closed" else "reopened", sender)]

    def mark_ready(self, sender: User) -> list[Delivery]:
        if not self.draft:
            return []
        self.draft = False
        return [self.record("ready_for_review", sender)]

    def _pin(self, heads: dict[str, str]) -> None:
        self.head_sha, self.base_sha = heads[self.head], heads[self.base]
        self.repository.bare.git("update-ref", f"refs/pull/{self.number}/head", self.head_sha)
