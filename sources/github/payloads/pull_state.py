"""A pull request as GitHub describes it. Lists, and some servers, leave parts out."""

from pydantic import AwareDatetime, BaseModel

from sources.github.payloads.agent_posts import as_read
from sources.github.payloads.objects import Numbered, RepositoryName, User, actor_of, is_account
from superagent.config.text import Text
from superagent.core.ports.forge import PullRequestFacts, PullState, PullText


class _Branch(BaseModel):
    ref: Text = ""
    sha: Text = ""


class Pull(Numbered):
    node_id: Text = ""
    body: Text = ""
    user: User | None = None
    created_at: AwareDatetime | None = None
    draft: bool | None = None
    state: Text = "open"
    merged: bool | None = None
    merged_at: AwareDatetime | None = None
    head: _Branch = _Branch()
    base: _Branch = _Branch()
    additions: int | None = None
    deletions: int | None = None
    mergeable: bool | None = None
    auto_merge: object = None
    requested_reviewers: list[User | None] | None = None

    def facts(self, repository: RepositoryName, login: str) -> PullRequestFacts:
        """Returns the pull request as the Forge port describes it. `login` is the agent's."""
        ended = PullState.MERGED if self.merged or self.merged_at else PullState.CLOSED
        return PullRequestFacts(
            thread=self.thread(repository),
            state=PullState.OPEN if self.state == "open" else ended,
            draft=bool(self.draft),
            author=actor_of(self.user).model_copy(update={"is_agent": is_account(self.user, login)}),
            branch=self.head.ref,
            head=self.head.sha,
            base=self.base.ref,
            base_sha=self.base.sha,
            lines=None if self.additions is None or self.deletions is None else self.additions + self.deletions,
            conflicted=None if self.mergeable is None else not self.mergeable,
            auto_merge=bool(self.auto_merge),
            text=PullText(self.title.strip(), as_read(self.body)),
        )


def pull_path(repository_path: str, thread_key: str) -> str:
    return f"{repository_path}/pulls/{thread_key.partition('#')[2]}"
