"""Forks. The original repository has a fork's commits only under `refs/pull/N/head`, and on none of its branches."""

from superagent.demo.standins.github.issues import Pull
from superagent.demo.standins.github.repository import Repository
from superagent.demo.standins.github.site import User
from superagent.demo.standins.github.webhooks import Delivery


class Fork(Repository):
    """The agent's token covers a fork only once a pull request lets maintainers push there. An App's never does."""

    def __init__(self, parent: Repository, owner: User) -> None:
        full_name = f"{owner.login}/{parent.name}"
        super().__init__(parent.site, parent.path.parents[1], full_name, parent.default_branch, parent.private)
        self.parent = parent
        self.bare.git("fetch", "--quiet", str(parent.path), "refs/heads/*:refs/heads/*")

    def propose(
        self, title: str, body: str = "", *, head: str, base: str | None = None, takes_edits: bool = False
    ) -> Pull:
        """Open a pull request in the parent as the fork's owner, and wait until the event is delivered."""
        with self.site.lock:
            pull = ForkPull(self, title, body, head, base or self.parent.default_branch)
            pull.maintainer_can_modify = takes_edits
            if takes_edits:
                self.site.repositories[self.full_name.lower()] = self
            self.parent.issues.append(pull)
            pull.delivery = pull.record("opened", self.owner)
        self.site.webhooks.send(pull.delivery)
        return pull

    def follow_branches(self, sender: User) -> list[Delivery]:
        return self.parent.follow_branches(sender)


class ForkPull(Pull):
    def __init__(self, fork: Fork, title: str, body: str, head: str, base: str) -> None:
        self.fork = fork
        super().__init__(fork.parent, fork.owner, title, body, head, base, draft=False)

    @property
    def head_repository(self) -> Repository:
        return self.fork

    def follow(self, heads: dict[str, str], sender: User) -> list[Delivery]:
        return super().follow(heads | {self.head: self.fork.head(self.head)}, sender)

    def _pin(self, heads: dict[str, str]) -> None:
        self.head_sha, self.base_sha = self.fork.head(self.head), self.repository.head(self.base)
        refspec = f"+refs/heads/{self.head}:refs/pull/{self.number}/head"
        self.repository.bare.git("fetch", "--quiet", str(self.fork.path), refspec)
