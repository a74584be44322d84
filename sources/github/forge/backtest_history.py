"""Reading a repository's recent issues, pull requests and comments as the Events that they were. Nothing is stored."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property

from sources.github.client.api import Api
from sources.github.payloads.agent_posts import is_the_agents
from sources.github.payloads.events import IssueContext
from sources.github.payloads.objects import Issue, ListedComment, Post, RepositoryName, timestamp
from superagent.core.ports.events import Event, Message
from superagent.core.ports.failures import Gone


class PastIssue:
    def __init__(self, api: Api, context: IssueContext, since: datetime, comments: Sequence[Post]) -> None:
        self._api, self._context, self._since = api, context, since
        self._recent = sorted(comments, key=lambda post: (post.created_at, post.id))
        self.facts, issue = context.thread, context.issue
        below = IssueContext(context.repository, issue, "comments", context.login)
        self.events: Sequence[Event] = [
            (context if post is issue else below).created(post)
            for post in (issue, *self._recent)
            if post.created_at >= since and not is_the_agents(post, context.login)
        ]

    def before(self, event: Event) -> list[Message]:
        if event.scope != "comments":
            return []
        earlier = [each for each in self._comments if (each.created_at, each.id) < (event.message.at, event.sequence)]
        return [post.message(self._context.login) for post in (self._context.issue, *earlier)]

    @cached_property
    def _comments(self) -> Sequence[Post]:
        if self._context.issue.created_at < self._since:
            with suppress(Gone):
                return list(self._api.pages(Post, f"{self._api.path}/issues/{self._context.issue.number}/comments"))
        return self._recent


def read_history(api: Api, login: str, since: datetime) -> list[PastIssue]:
    repository = api.get(RepositoryName, api.path)
    # The lists are sorted by creation, an order that nothing can change during the reading.
    query = {"since": timestamp(since), "sort": "created", "direction": "asc"}
    comments = defaultdict(list)
    for comment in api.pages(ListedComment, f"{api.path}/issues/comments", **query):
        comments[comment.issue_number].append(comment)
    issues = sorted(api.pages(Issue, f"{api.path}/issues", state="all", **query), key=lambda issue: -issue.number)
    contexts = (IssueContext(repository, issue, issue.scope, login) for issue in issues)
    threads = (PastIssue(api, context, since, comments[str(context.issue.number)]) for context in contexts)
    return [each for each in threads if each.events]
