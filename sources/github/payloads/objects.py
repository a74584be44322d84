"""The parts of GitHub's JSON that are used. Webhooks and the REST API share these shapes."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, Field

from superagent.config.text import Text
from superagent.core.ports.events import Actor, Message, ThreadFacts

# The calendar's first and last days cannot be moved to another time zone.
Moment = Annotated[AwareDatetime, Field(gt=datetime(1900, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC))]


def timestamp(at: datetime) -> str:
    """Formats a time for a query to GitHub."""
    return at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class User(BaseModel):
    id: int
    login: Text
    type: Text = "User"


def actor_of(user: User | None, *, is_agent: bool = False) -> Actor:
    # Every deleted account is shown as the one user "ghost", so that id identifies nobody.
    if user is None or user.login == "ghost":
        return Actor(id="", name="ghost", is_agent=is_agent)
    is_bot = user.type == "Bot" or user.login.endswith("[bot]")
    return Actor(id=str(user.id), name=user.login, is_bot=is_bot, is_agent=is_agent)


def is_account(user: User | None, login: str) -> bool:
    """Whether the user is this account or its App. GitHub lets only the owner of `x` have the App `x[bot]`."""
    return (user.login if user else "ghost").lower().removesuffix("[bot]") == login.lower()


class Post(BaseModel):
    """A comment, or the opening of an issue or a pull request."""

    id: int
    node_id: Text = ""
    user: User | None = None
    body: Text = ""
    html_url: Text
    created_at: Moment
    updated_at: Moment | None = None

    @property
    def actor(self) -> Actor:
        return actor_of(self.user)

    @property
    def changed_at(self) -> datetime:
        """When the post last changed. In a webhook, that is the time of the act that the webhook announces."""
        return self.updated_at or self.created_at

    @property
    def may_be_edited(self) -> bool:
        return self.changed_at > self.created_at

    @property
    def subject(self) -> str:
        """The post's name in Trigger keys. It includes the kind of post, as each kind has ids of its own."""
        return f"comment/{self.id}"

    @property
    def about(self) -> str:
        return ""

    @property
    def strand(self) -> str:
        return ""

    def handle(self, number: int) -> str:
        """Returns the post's path within the repository, given the number of its issue."""
        return f"issues/comments/{self.id}"

    def message(self, login: str) -> Message:
        """Returns the post as a Message. `login` is the agent's."""
        return Message(
            actor=actor_of(self.user, is_agent=self.is_by(login)),
            text=self.body,
            url=self.html_url,
            at=self.created_at,
            edited_at=self.updated_at,
            about=self.about,
        )

    def is_by(self, login: str) -> bool:
        return is_account(self.user, login)


class ListedComment(Post):
    """A comment from the list of a whole repository's comments."""

    issue_url: Text

    @property
    def issue_number(self) -> str:
        return self.issue_url.rpartition("/")[2]


class Numbered(BaseModel):
    """An issue or a pull request: they share their numbers and their conversation."""

    number: int
    title: Text = ""
    html_url: Text

    def is_in(self, repository: "RepositoryName") -> bool:
        return f"/{repository.full_name}/".lower() in self.html_url.lower()

    def thread(self, repository: "RepositoryName", opening: Message | None = None) -> ThreadFacts:
        name, private = f"{repository.full_name}#{self.number}", bool(repository.private)
        key = f"{repository.known_as or repository.full_name}#{self.number}".lower()
        return ThreadFacts(key=key, name=name, title=self.title, url=self.html_url, private=private, opening=opening)


class Issue(Numbered, Post):
    """An issue or a pull request, with its opening post."""

    state: Text = "open"
    closed_at: Moment | None = None
    pull_request: object = None  # REST's lists of issues mark pull requests with it

    @property
    def opening_handle(self) -> str:
        return f"issues/{self.number}"

    @property
    def scope(self) -> Literal["issues", "pulls"]:
        return "issues" if self.pull_request is None else "pulls"

    def thread(self, repository: "RepositoryName", opening: Message | None = None) -> ThreadFacts:
        """Returns the Thread's facts. Its address tells a pull request from an issue, though GitHub takes either."""
        facts = super().thread(repository, opening)
        if self.scope == "issues":
            return facts
        return replace(facts, url=re.sub(r"/issues/([0-9]+)$", r"/pull/\1", facts.url))


class SearchResults(BaseModel):
    items: list[Issue]


class BranchRepository(BaseModel):
    full_name: Text = ""


class RepositoryName(BaseModel):
    full_name: Text
    private: bool | None = None
    id: int | None = None
    known_as: Text = ""  # added by us: the repository's name in Thread keys, which a rename does not change


class GitRepository(RepositoryName):
    clone_url: Text
    default_branch: Text


class Created(BaseModel):
    id: int
    html_url: Text = ""
