"""The parts of GitHub's JSON that are used. Webhooks and the REST API share these shapes."""

from pydantic import AwareDatetime, BaseModel

from superagent.config.text import Text
from superagent.core.ports import Actor, Message, ThreadFacts


class User(BaseModel):
    id: int
    login: Text
    type: Text = "User"


class Post(BaseModel):
    """A comment, or the opening of an issue or a pull request."""

    id: int
    user: User | None = None
    body: Text = ""
    html_url: Text
    created_at: AwareDatetime

    @property
    def actor(self) -> Actor:
        # Every deleted account is shown as the one user "ghost", so that id identifies nobody.
        if self.user is None or self.user.login == "ghost":
            return Actor(id="", name="ghost")
        is_bot = self.user.type == "Bot" or self.user.login.endswith("[bot]")
        return Actor(id=str(self.user.id), name=self.user.login, is_bot=is_bot)

    @property
    def message(self) -> Message:
        return Message(actor=self.actor, text=self.body, url=self.html_url, at=self.created_at)

    def is_by(self, login: str) -> bool:
        """GitHub lets only the owner of the account `x` have the App `x[bot]`."""
        return self.actor.name.lower().removesuffix("[bot]") == login.lower()


class Numbered(BaseModel):
    """An issue or a pull request: they share their numbers and their conversation."""

    number: int
    title: Text = ""
    html_url: Text

    def thread(self, repository: "RepositoryName", opening: Message | None = None) -> ThreadFacts:
        name, private = f"{repository.full_name}#{self.number}", bool(repository.private)
        return ThreadFacts(
            key=name.lower(), name=name, title=self.title, url=self.html_url, private=private, opening=opening
        )


class Issue(Numbered, Post):
    """With its opening post."""


class OwnPull(Numbered):
    node_id: Text = ""
    draft: bool | None = None


class RepositoryName(BaseModel):
    full_name: Text
    private: bool | None = None


class Repository(RepositoryName):
    clone_url: Text
    default_branch: Text


class Created(BaseModel):
    id: int
    html_url: Text = ""
