"""Reviews and their inline comments. A review with N comments is announced by 1+N events, in no promised order."""

from collections.abc import Sequence
from datetime import datetime

from superagent.demo.standins.exchange import Json
from superagent.demo.standins.github.issues import Post, Pull
from superagent.demo.standins.github.rest import shapes
from superagent.demo.standins.github.site import User
from superagent.demo.standins.github.webhooks import Delivery

STATES = ("APPROVED", "CHANGES_REQUESTED", "COMMENTED", "DISMISSED", "PENDING")

Remark = tuple[str, int, str]
"""An inline comment's path, line and body."""


class Review(Post):
    def __init__(self, pull: Pull, user: User, state: str, body: str, at: datetime | None) -> None:
        if state.upper() not in STATES:
            raise ValueError(f"A review's state is one of {STATES}")
        super().__init__(pull.repository, user, body, at)
        self.pull = pull
        self.state = state.upper()
        self.commit_id = pull.head_sha
        self.node_id = f"PRR_{self.id}"
        self.html_url = f"{pull.html_url}#pullrequestreview-{self.id}"
        self.comments: list[InlineComment] = []

    @property
    def deliveries(self) -> list[Delivery]:
        return [self.delivery, *(comment.delivery for comment in self.comments)]

    def submit(self, remarks: Sequence[Remark], top: "InlineComment | None" = None) -> "Review":
        """Add the review and its inline comments to the pull request. The caller holds the site's lock."""
        self.comments += [InlineComment(self, remark, top) for remark in remarks]
        self.pull.reviews.append(self)
        self.pull.requested_reviewers = [each for each in self.pull.requested_reviewers if each != self.user]
        self.pull.updated_at = self.created_at
        self.delivery = self.record("submitted", self.user)
        for comment in self.comments:
            comment.delivery = comment.record("created", self.user)
        return self

    def record(self, action: str, sender: User, **extra: object) -> Delivery:
        # Events spell the state in lower case, and have null for an empty body.
        review = self.shape() | {"state": self.state.lower(), "body": self.body or None}
        subjects = {"review": review, "pull_request": shapes.listed_pull(self.pull)}
        return self.repository.record("pull_request_review", action, sender, **subjects, **extra)

    def edit(self, sender: User, body: str) -> list[Delivery]:
        """REST shows neither that a review was edited, nor when."""
        changes = {"body": {"from": self.body}}
        self.pull.updated_at = self.rewrite(sender, body)
        return [self.record("edited", sender, changes=changes)]

    def dismiss(self, sender: User) -> list[Delivery]:
        self.state = "DISMISSED"
        return [self.record("dismissed", sender)]

    def shape(self) -> Json:
        pull_url = f"{self.repository.url}/pulls/{self.pull.number}"
        return {
            "id": self.id,
            "node_id": self.node_id,
            "user": shapes.user(self.site, self.user),
            "body": self.body,
            "state": self.state,
            "commit_id": self.commit_id,
            "submitted_at": self.created_at,
            "html_url": self.html_url,
            "pull_request_url": pull_url,
            "author_association": "NONE",
            "_links": {"html": {"href": self.html_url}, "pull_request": {"href": pull_url}},
        }


class InlineComment(Post):
    """The top comment of a review thread stands for the thread."""

    def __init__(self, review: Review, remark: Remark, top: "InlineComment | None") -> None:
        self.path, self.line, body = remark
        super().__init__(review.repository, review.user, body)
        self.created_at = self.updated_at = review.created_at
        self.review = review
        self.start_line: int | None = None
        self.side = "RIGHT"
        self.top = top
        self.resolved = False
        self.node_id = f"PRRC_{self.id}"
        self.thread_id = f"PRRT_{(top or self).id}"
        self.html_url = f"{review.pull.html_url}#discussion_r{self.id}"

    def __repr__(self) -> str:
        return f"<InlineComment by {self.user.login}: {self.body!r}>"

    @property
    def replies(self) -> list["InlineComment"]:
        return [each for each in inline_comments(self.review.pull) if each.top is self]

    def reply(self, user: User, body: str) -> "InlineComment":
        """Reply, and wait until the events are delivered."""
        reply = self.add_reply(user, body)
        self.site.webhooks.send(*reply.review.deliveries)
        return reply

    def add_reply(self, user: User, body: str) -> "InlineComment":
        """GitHub wraps each reply in a review of its own, which has no body."""
        with self.site.lock:
            review = Review(self.review.pull, user, "COMMENTED", "", None)
            return review.submit([(self.path, self.line, body)], top=self.top or self).comments[0]

    def edit(self, sender: User, body: str) -> list[Delivery]:
        changes = {"body": {"from": self.body}}
        self.updated_at = self.review.pull.updated_at = self.rewrite(sender, body)
        return [self.record("edited", sender, changes=changes)]

    def record(self, action: str, sender: User, **extra: object) -> Delivery:
        subjects = {"comment": self.shape(), "pull_request": shapes.listed_pull(self.review.pull)}
        return self.repository.record("pull_request_review_comment", action, sender, **subjects, **extra)

    def shape(self) -> Json:
        url = f"{self.repository.url}/pulls/comments/{self.id}"
        pull_url = f"{self.repository.url}/pulls/{self.review.pull.number}"
        links = {"self": url, "html": self.html_url, "pull_request": pull_url}
        return {
            "id": self.id,
            "node_id": self.node_id,
            "pull_request_review_id": self.review.id,
            "user": shapes.user(self.site, self.user),
            "body": self.body,
            "path": self.path,
            "side": self.side,
            "start_side": self.side if self.start_line else None,
            **dict.fromkeys(("start_line", "original_start_line"), self.start_line),
            "diff_hunk": f"@@ -{self.line},1 +{self.line},1 @@\n+line {self.line} of {self.path}",
            "url": url,
            "html_url": self.html_url,
            "pull_request_url": pull_url,
            "author_association": "NONE",
            "created_at": self.created_at,
            "updated_at": self.updated_at,
            "_links": {name: {"href": href} for name, href in links.items()},
            **dict.fromkeys(("line", "original_line", "position", "original_position"), self.line),
            **dict.fromkeys(("commit_id", "original_commit_id"), self.review.commit_id),
            **({"in_reply_to_id": self.top.id} if self.top else {}),
        }


def inline_comments(pull: Pull) -> list[InlineComment]:
    return [comment for review in pull.reviews for comment in review.comments]
