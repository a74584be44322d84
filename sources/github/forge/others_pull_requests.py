"""Other people's pull requests: the one that a request was made on, and those that compete with a Ticket."""

import re
from collections.abc import Iterable
from itertools import islice
from urllib.parse import quote

from pydantic import BaseModel

from sources.github.client.api import Api
from sources.github.payloads.mentions import text_outside_code
from sources.github.payloads.objects import User, actor_of, is_account
from sources.github.payloads.pull_state import Pull, pull_path
from superagent.config.text import Text
from superagent.core.ports.events import Actor, ThreadFacts
from superagent.core.ports.forge import Contribution, Fork, PullState

MOST_SEARCHED = 1_000

_REPOSITORY = r"[\w-]{1,100}/[\w.-]{1,100}"
_ADDRESS = re.compile(rf"https?://[^/\s]{{1,255}}/({_REPOSITORY})/issues/", re.ASCII)
REFERENCE = rf"(?:({_REPOSITORY})?#|GH-)([0-9]{{1,10}})(?!\w)"
_CLOSING = re.compile(rf"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+{REFERENCE}", re.ASCII | re.IGNORECASE)


class _Repository(BaseModel):
    full_name: Text = ""
    clone_url: Text = ""
    owner: User | None = None


class _Side(BaseModel):
    ref: Text
    user: User | None = None
    repo: _Repository | None = None  # null once a fork is deleted


class _Sides(BaseModel):
    head: _Side
    base: _Side
    state: Text = "open"
    merged: bool | None = None
    merged_at: Text | None = None
    user: User | None = None
    maintainer_can_modify: bool | None = None

    @property
    def fork(self) -> Fork:
        repository = self.head.repo or _Repository()
        # Anyone can open a pull request from someone else's fork.
        people = [actor_of(self.user), actor_of(repository.owner or self.head.user or self.user)]
        return Fork(self.head.ref, repository.clone_url if self.maintainer_can_modify else "", people)


class _Review(BaseModel):
    user: User | None = None
    state: Text = ""
    commit_id: Text = ""


class Branch(BaseModel):
    protected: bool | None = None


def contribution(api: Api, repository: str, thread: ThreadFacts) -> Contribution | None:
    if not _is_pull_request(thread):
        return None
    number = thread.key.partition("#")[2]
    pull = api.get(_Sides, f"{api.path}/pulls/{number}")
    ended = PullState.MERGED if pull.merged or pull.merged_at else PullState.CLOSED
    here = (pull.base.repo and pull.base.repo.full_name) or repository
    branch = pull.head.ref if pull.head.repo and pull.head.repo.full_name.lower() == here.lower() else ""
    found = api.find(Branch, f"{api.path}/branches/{quote(branch)}") if branch else None
    return Contribution(
        state=PullState.OPEN if pull.state == "open" else ended,
        base=pull.base.ref,
        ref=f"refs/pull/{number}/head",
        branch=branch,
        is_protected=bool(found and found.protected),  # where that cannot be read, GitHub still judges the push
        fork=None if branch else pull.fork,
    )


def approvers(api: Api, thread_key: str, sha: str, *, login: str) -> list[Actor]:
    reviews = api.pages(_Review, f"{pull_path(api.path, thread_key)}/reviews")
    latest = {actor_of(each.user).id: each for each in reviews if each.state.upper() not in {"COMMENTED", "PENDING"}}
    approving = (each.user for each in latest.values() if (each.state.upper(), each.commit_id) == ("APPROVED", sha))
    return [actor_of(user, is_agent=is_account(user, login)) for user in approving]


def competitor(api: Api, thread: ThreadFacts, *, login: str) -> str | None:
    """Searches the plain list of pull requests: unlike search and timelines, it works with every token and server."""
    if _is_pull_request(thread):
        return None
    issue, name = thread.key.partition("#")[2], api.repository_name()
    for pull in islice(api.pages(Pull, f"{api.path}/pulls", state="open"), MOST_SEARCHED):
        if not is_account(pull.user, login) and closes(f"{pull.title}\n\n{pull.body}", name, issue):
            return pull.html_url
    return None


def closes(markdown: str, repository: str, issue: str) -> bool:
    """Returns whether a text in this repository names the issue after one of GitHub's closing keywords."""
    return issue in markdown and issue in closed_by(text_outside_code(without_addresses(markdown)), repository)


def without_addresses(text: str) -> str:
    """Returns the text with each issue's address written as `owner/name#12`."""
    return _ADDRESS.sub(r"\1#", text)


def closed_by(text: str, repository: str) -> list[str]:
    """Returns the numbers that follow a closing keyword, in a plain text of this repository that has no addresses."""
    return numbers_in(repository, _CLOSING.findall(text))


def numbers_in(repository: str, references: Iterable[tuple[str, str]]) -> list[str]:
    """Returns each number once, of those references that name this repository or none."""
    own = (number for named, number in references if named.lower() in {"", repository.lower()})
    return list(dict.fromkeys(own))


def _is_pull_request(thread: ThreadFacts) -> bool:
    return bool(re.search(r"/pull/[0-9]+$", thread.url))
