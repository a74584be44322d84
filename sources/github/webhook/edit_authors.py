"""Finding out who last edited a post. Anyone with write access can edit any post, and REST does not say who did."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from django.utils import timezone
from pydantic import AliasPath, BaseModel, Field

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


class EditHistory(BaseModel):
    id: Text
    body: Text
    edited_at: Moment | None = Field(alias="lastEditedAt")
    editor: _Editor | None = None
    versions: list[_Version | None] | None = Field(None, validation_alias=AliasPath("userContentEdits", "nodes"))

    def mentioned_at(self, login: str) -> datetime | None:
        times = (each.at for each in self.versions or [] if each and mentions(each.text, login))
        return min(times, default=self.edited_at)


class _Found(BaseModel):
    nodes: list[EditHistory | None] = []


class Editors:
    """Who edited these posts, as GraphQL tells. Without its answer, only a post that was never changed is trusted."""

    def __init__(self, api: Api, posts: Sequence[Post]) -> None:
        ids = [post.node_id for post in posts if post.node_id]
        self._histories: dict[str, EditHistory] = {}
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
        """Returns whether a recent edit's author is unknown because of an outage. Waiting spares a person the doubt."""
        is_unknown = self._is_down and post.may_be_edited and not self.history(post)
        return is_unknown and timezone.now() - post.changed_at < PATIENCE

    def history(self, post: Post) -> EditHistory | None:
        return self._histories.get(post.node_id)

    def refresh_body(self, post: Post) -> None:
        """Gives the post its present text, which the editor vouches for and which may be newer than REST's."""
        if history := self.history(post):
            post.body = history.body

    def editor_of(self, post: Post) -> Actor | None:
        """Returns the last editor: None if the post was never edited, and an Actor without an id if that is unknown."""
        if history := self.history(post):
            return actor_of(history.editor) if history.edited_at else None
        return actor_of(None) if post.may_be_edited or _was_touched(post) else None

    def only_the_author_edited(self, post: Post) -> bool:
        """Returns whether the author made the last edit, and no webhook has told of anyone else's."""
        editor = self.editor_of(post) if self.history(post) else None
        return bool(editor and editor.id and editor.id == post.actor.id) and not _was_touched(post)

    def with_doubt(self, post: Post, event: Event) -> Event:
        """Returns the Event, as unconfirmed if someone else may have edited the post.

        An unconfirmed Event has a key of its own, so that a late webhook can still bring the real one.
        """
        editor = self.editor_of(post)
        if editor is None or (editor.id and editor.id == post.actor.id):
            return event
        return replace(event, key=f"{event.key}:unconfirmed", twins=(event.key, *event.twins), unconfirmed=True)


def _was_touched(post: Post) -> bool:
    """Returns whether a webhook told of someone else's act on the post. Its times hide an edit in its first second."""
    return Delivery.objects.filter(url=post.html_url).exclude(sender__in=["", post.actor.name]).exists()
