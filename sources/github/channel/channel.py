"""The Channel of one issue or pull request."""

from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from django.utils import timezone

from sources.github.channel import attachments, changed_posts, review_threads
from sources.github.client.agent_login import login_of
from sources.github.client.api import Api
from sources.github.client.transport import TIMEOUT_SECONDS
from sources.github.payloads.agent_posts import body_of, marker
from sources.github.payloads.objects import Created, Issue, Post, RepositoryName, User
from sources.github.payloads.reviews import InlineComment, PullReview
from sources.github.settings import settings_of
from superagent.core.ports.channel import Change, Outgoing, Reaction
from superagent.core.ports.events import Message, ThreadFacts
from superagent.core.ports.failures import Gone, OutsideError, Refused
from superagent.core.threads.models import Thread

REACTIONS = {Reaction.ACCEPTED: "eyes", Reaction.NOTED: "+1", Reaction.STOPPED: "+1"}
IN_GRAPHQL = {"eyes": "EYES", "+1": "THUMBS_UP"}


class GitHubChannel:
    timeout_seconds: float = TIMEOUT_SECONDS

    def __init__(self, source: str, thread_key: str) -> None:
        repository, _, number = thread_key.partition("#")
        settings, self._account = settings_of(source)
        self._api = Api(self._account)
        spelling = settings.repository if settings.repository.lower() == repository else repository
        self._repository = f"/repos/{spelling}"
        self._issue = f"{self._repository}/issues/{number}"
        self._comments = f"{self._issue}/comments"
        self._number = number
        self._pull = f"{self._repository}/pulls/{number}"
        self._thread = Thread.objects.filter(source=source, key=thread_key)

    def send(self, message: Outgoing) -> str:
        path = f"{self._pull}/comments/{message.strand}/replies" if message.strand else self._comments
        return self._api.write(Created, "POST", path, body=body_of(message, self._account)).html_url

    def find(self, message: Outgoing, since: datetime) -> str | None:
        """Reads all of the Thread's comments: `since` is by this machine's clock, which may have been ahead."""
        path = f"{self._pull}/comments" if message.strand else self._comments
        for comment in self._api.pages(Post, path):
            # Anyone can paste a marker.
            if marker(message) in comment.body and self.is_by_agent(comment):
                return comment.html_url
        return None

    def is_by_agent(self, comment: Post) -> bool:
        """Also asks GitHub who owns the token, because the configured login may be another account's."""
        if comment.is_by(login_of(self._account)):
            return True
        owner = self._api.find(User, "/user")
        return owner is not None and comment.is_by(owner.login)

    def react(self, handle: str, reaction: Reaction) -> None:
        if "/reviews/" in handle:
            with suppress(Gone, Refused):
                review = self._api.get(PullReview, f"{self._repository}/{handle}")
                self._api.mutate("addReaction", subjectId=review.node_id, content=IN_GRAPHQL[REACTIONS[reaction]])
                return
            handle = f"issues/{self._number}"  # REST has no reactions to a review
        self._api.tell("POST", f"{self._repository}/{handle}/reactions", content=REACTIONS[reaction])

    def read(self, limit: int) -> list[Message]:
        login = login_of(self._account)
        comments = [each.message(login) for each in deque(self._api.pages(Post, self._comments), maxlen=limit)]
        return sorted([*comments, *self._reviews(login)], key=lambda message: message.at)[-limit:]

    def _reviews(self, login: str) -> list[Message]:
        if self._thread.filter(url__regex=r"/issues/[0-9]+$").exists():
            return []
        try:
            reviews = {r.id: r for r in self._api.pages(PullReview, f"{self._pull}/reviews") if r.is_submitted}
            comments = list(self._api.pages(InlineComment, f"{self._pull}/comments")) if reviews else []
        except OutsideError:
            return []  # the Thread is an issue, or the conversation has to do without its reviews
        # Nothing shows when a review's body was edited, so it may have been just now.
        bodies = [each.model_copy(update={"updated_at": timezone.now()}) for each in reviews.values() if each.body]
        inline = [each.submitted(reviews[each.review_id]) for each in comments if each.review_id in reviews]
        return [each.message(login) for each in (*bodies, *inline)]

    def changes(self, texts: Mapping[str, str]) -> dict[str, Change]:
        return changed_posts.among(self._api, self._repository, int(self._number), texts)

    def resolve(self, strand: str) -> None:
        with suppress(Gone):  # a thread that was deleted needs nobody's attention
            comments = self._api.pages(Post, f"{self._pull}/comments")
            if top := next((each for each in comments if str(each.id) == strand), None):
                review_threads.resolve(self._api, int(self._number), top.node_id)

    def attachments(self, texts: Sequence[str], most: int) -> list[bytes]:
        """Fetch the attached files. A public Thread uses no token, or a pasted address could open a private file."""
        server = self._account.api_url
        wanted = attachments.addresses(texts, server)[:most]
        if not (wanted and self._thread.filter(private=True).exists()):
            return attachments.fetch(wanted, server, token=str)
        signed = attachments.as_signed(wanted, self._api, int(self._number), server)
        return attachments.fetch(signed, server, self._api.token)

    def describe(self) -> ThreadFacts:
        issue, repository = self._api.get(Issue, self._issue), self._api.get(RepositoryName, self._repository)
        # GitHub redirects to an issue that was transferred, and the agent may be able to read more than this Source.
        if not issue.is_in(repository):
            raise Gone("The issue has moved to another repository.")
        facts = issue.thread(repository, opening=issue.message(login_of(self._account)))
        return replace(facts, closed_at=issue.closed_at or issue.changed_at) if issue.state == "closed" else facts
