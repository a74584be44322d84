"""Posting the agent's review. GitHub takes a review whole or not at all, so a refusal is answered by asking less."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from sources.github.channel.channel import GitHubChannel
from sources.github.client.api import Api
from sources.github.client.transport import TIMEOUT_SECONDS
from sources.github.payloads.agent_posts import LONGEST_BODY, body_of, marker
from sources.github.payloads.objects import Created
from sources.github.payloads.pull_state import pull_path
from sources.github.payloads.review_texts import inline_text, summary_text
from sources.github.payloads.reviews import PullReview
from sources.github.settings import AccountSettings
from superagent.config.text import shorten
from superagent.core.ports.channel import Outgoing
from superagent.core.ports.failures import Gone, Refused
from superagent.core.ports.review import Review, ReviewComment


class GitHubReviewSender:
    timeout_seconds: float = TIMEOUT_SECONDS

    def __init__(self, api: Api, account: AccountSettings, thread_key: str, review: Review) -> None:
        self._api, self._account, self._review = api, account, review
        self._channel = GitHubChannel(account.source, thread_key)
        self._reviews = f"{pull_path(api.path, thread_key)}/reviews"
        self._comments = f"{api.path}/issues/{thread_key.partition('#')[2]}/comments"

    def send(self, message: Outgoing) -> str:
        for fields in self._forms(message):
            with suppress(Gone, Refused):
                return self._api.write(Created, "POST", self._reviews, event="COMMENT", **fields).html_url
        # GitHub takes no review while the account has a pending one, for example.
        body = self._summary(message, self._review.comments)
        return self._api.write(Created, "POST", self._comments, body=body).html_url

    def find(self, message: Outgoing, since: datetime) -> str | None:
        if url := self._channel.find(message, since):
            return url
        marked = (each for each in self._api.pages(PullReview, self._reviews) if marker(message) in each.body)
        return next((each.html_url for each in marked if self._channel.is_by_agent(each)), None)

    def _forms(self, message: Outgoing) -> Iterator[dict[str, object]]:
        """Yields the review as it is meant, then all in its summary, then for a commit that was force-pushed away."""
        commit, comments = self._review.commit, self._review.comments
        if inline := [self._inline(message, each) for each in comments if each.is_in_diff]:
            body = self._summary(message, [each for each in comments if not each.is_in_diff])
            yield {"commit_id": commit, "body": body, "comments": inline}
        yield {"commit_id": commit, "body": self._summary(message, comments)}
        note = f"This is a review of {commit}, which is not among this pull request's commits."
        yield {"body": self._summary(replace(message, text=f"{note}\n\n{message.text}"), comments)}

    def _inline(self, message: Outgoing, comment: ReviewComment) -> dict[str, object]:
        body = self._signed(message, inline_text(comment, may_mention=message.may_mention))
        start = {"start_line": comment.start_line, "start_side": comment.side} if comment.start_line else {}
        return {"path": comment.path, "line": comment.line, "side": comment.side, "body": body, **start}

    def _summary(self, message: Outgoing, moved: Sequence[ReviewComment]) -> str:
        text = summary_text(message.text, moved, self._review.commit, may_mention=message.may_mention)
        return shorten(self._signed(message, text), LONGEST_BODY)

    def _signed(self, message: Outgoing, text: str) -> str:
        """Put the opening line and the marker before a text that is defused already."""
        return body_of(replace(message, text=""), self._account) + text
