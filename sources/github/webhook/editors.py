"""Whose words a message holds. Anyone with write access can edit anyone's, and REST does not say who did."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from django.utils import timezone
from pydantic import BaseModel, Field

from sources.github.client.api import Api
from sources.github.payloads.mentions import mentions
from sources.github.payloads.objects import Moment, Post, User, actor_of
from superagent.config.text import Text
from superagent.core.ports.events import Actor, Event
from superagent.core.ports.failures import Gone, Refused, RetryLater
from superagent.core.threads.models import Delivery

MOST_AT_ONCE = 50
PATIENCE = timedelta(hours=1)  # the longest that a spent rate limit lasts
EDITORS = """query Editors($ids: [ID!]!) {
  nodes(ids: $ids) {
    ... on Comment {
      id body lastEditedAt
      editor { __typename login ... on User { databaseId } ... on Bot { databaseId } }
      userContentEdits(first: 20) { nodes { editedAt diff } }
    }
  }
}"""


class _Editor(User):
    id: int = Field(0, validation_alias="databaseId")
    type: Text = Field("User", validation_alias="__typename")


class _Version(BaseModel):
    at: Moment = Field(alias="editedAt")
    text: Text = Field("", alias="diff")


class _Versions(BaseModel):
    nodes: list[_Version | None] | None = None


class History(BaseModel):
    id: Text
    body: Text
    edited_at: Moment | None = Field(alias="lastEditedAt")
    editor: _Editor | None = None
    versions: _Versions | None = Field(None, alias="userContentEdits")

    def mentioned_at(self, login: str) -> datetime | None:
        versions = (self.versions.nodes if self.versions else None) or []
        return min((each.at for each in versions if each and mentions(each.text, login)), default=self.edited_at)


class _Found(BaseModel):
    nodes: list[History | None] = []


class Editors:
    """What GraphQL knows of these posts. Where it gives no answer, only a post that was never changed is trusted."""

    def __init__(self, api: Api, posts: Sequence[Post]) -> None:
        ids = [post.node_id for post in posts if post.node_id]
        self._histories: dict[str, History] = {}
        self._is_down = False
        for start in range(0, len(ids), MOST_AT_ONCE):
            try:
                found = api.graphql(_Found, EDITORS, ids=ids[start : start + MOST_AT_ONCE])
            except (Gone, Refused):
                continue
            except RetryLater:
                self._is_down = True
                break
            self._histories |= {each.id: each for each in found.nodes if each}

    def may_know_later(self, post: Post) -> bool:
        """A passing outage is waited out, rather than put a person to the trouble."""
        is_unknown = self._is_down and post.may_be_edited and not self.history(post)
        return is_unknown and timezone.now() - post.changed_at < PATIENCE

    def history(self, post: Post) -> History | None:
        return self._histories.get(post.node_id)

    def catch_up(self, post: Post) -> None:
        """The editor vouches for the text as it is now, which may be newer than the one that REST gave."""
        if history := self.history(post):
            post.body = history.body

    def editor_of(self, post: Post) -> Actor | None:
        """None if it was never edited, and nobody in particular if that is unknown."""
        if history := self.history(post):
            return actor_of(history.editor) if history.edited_at else None
        return actor_of(None) if post.may_be_edited or _was_touched(post) else None

    def vouched(self, post: Post, event: Event) -> Event:
        """An event in doubt has a key of its own, so that a late webhook can still bring the real one."""
        editor = self.editor_of(post)
        if editor is None or (editor.id and editor.id == post.actor.id):
            return event
        return replace(event, key=f"{event.key}:unconfirmed", twins=(event.key, *event.twins), unconfirmed=True)


def _was_touched(post: Post) -> bool:
    """By someone else, as a webhook has told. A post's own times do not show an edit within its first second."""
    return Delivery.objects.filter(url=post.html_url).exclude(sender__in=["", post.actor.name]).exists()
