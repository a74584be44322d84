"""A repository's recent issues, pull requests and comments, as the Events that they were. It only reads."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property

from sources.github.client.api import Api
from sources.github.payloads.events import Scene, is_the_agents
from sources.github.payloads.objects import Issue, ListedComment, Post, RepositoryName, timestamp
from superagent.core.ports.events import Event, Message
from superagent.core.ports.failures import Gone


class PastIssue:
    def __init__(self, api: Api, scene: Scene, path: str, since: datetime, comments: Sequence[Post]) -> None:
        self._api, self._scene, self._path, self._since = api, scene, path, since
        self._recent = sorted(comments, key=lambda post: (post.created_at, post.id))
        self.facts, issue = scene.thread, scene.issue
        below = Scene(scene.repository, issue, "comments", scene.login)
        self.events: Sequence[Event] = [
            (scene if post is issue else below).created(post)
            for post in (issue, *self._recent)
            if post.created_at >= since and not is_the_agents(post, scene.login)
        ]

    def before(self, event: Event) -> list[Message]:
        if event.scope != "comments":
            return []
        earlier = [each for each in self._comments if (each.created_at, each.id) < (event.message.at, event.sequence)]
        return [post.message(self._scene.login) for post in (self._scene.issue, *earlier)]

    @cached_property
    def _comments(self) -> Sequence[Post]:
        if self._scene.issue.created_at < self._since:
            with suppress(Gone):
                return list(self._api.pages(Post, f"{self._path}/issues/{self._scene.issue.number}/comments"))
        return self._recent


def read_history(api: Api, path: str, login: str, since: datetime) -> list[PastIssue]:
    repository = api.get(RepositoryName, path)
    # By creation, an order that nothing can change during the reading.
    query = {"since": timestamp(since), "sort": "created", "direction": "asc"}
    comments = defaultdict(list)
    for comment in api.pages(ListedComment, f"{path}/issues/comments", **query):
        comments[comment.issue_number].append(comment)
    issues = sorted(api.pages(Issue, f"{path}/issues", state="all", **query), key=lambda issue: -issue.number)
    scenes = (Scene(repository, issue, issue.scope, login) for issue in issues)
    threads = (PastIssue(api, scene, path, since, comments[str(scene.issue.number)]) for scene in scenes)
    return [each for each in threads if each.events]
