"""The repository in which a Ticket works."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Protocol, cast

from django.conf import settings

from superagent.config.schema import RepositorySettings
from superagent.core.ports.channel import Outgoing
from superagent.core.ports.checks import Checks
from superagent.core.ports.events import Actor, Event, Message, ThreadFacts
from superagent.core.ports.loading import load
from superagent.core.ports.merger import Merger


@dataclass(frozen=True)
class Remote:
    """All that git needs to reach a repository. It never enters a sandbox."""

    url: str
    username: str
    password: str
    default_branch: str

    def __repr__(self) -> str:
        return f"Remote({self.url})"


@dataclass(frozen=True)
class Committer:
    name: str
    email: str
    signing_key: str = field(default="", repr=False)  # it never enters a sandbox


@dataclass(frozen=True)
class Proposal:
    branch: str
    base: str
    title: str
    body: Outgoing
    draft: bool
    is_retry: bool = False  # an earlier attempt may have got through


class PullState(StrEnum):
    OPEN = "open"
    MERGED = "merged"
    CLOSED = "closed"


@dataclass(frozen=True)
class PullRequestFacts:
    thread: ThreadFacts
    state: PullState
    draft: bool
    author: Actor
    branch: str
    head: str
    base: str
    base_sha: str
    lines: int | None  # added plus deleted
    conflicted: bool | None  # None until the Forge has worked it out
    auto_merge: bool = False


@dataclass(frozen=True)
class Contribution:
    """A pull request on which someone made a request."""

    state: PullState
    base: str
    ref: str  # where the repository keeps its head commit, also for a fork's
    branch: str  # its head branch; empty if that is in a fork
    is_protected: bool = False  # its head branch


class PastThread(Protocol):
    facts: ThreadFacts
    events: Sequence[Event]  # of the period that was asked for, oldest first, without the agent's own

    def before(self, event: Event) -> list[Message]:
        """All that had been written there by then, the opening first."""


class Forge(Protocol):
    """Speaks for one repository, and never runs git."""

    @property
    def settings(self) -> RepositorySettings: ...

    @property
    def checks(self) -> Checks: ...

    @property
    def merger(self) -> Merger | None:
        """None unless the team has given a second account."""

    def remote(self, *, pushing: bool = False) -> Remote:
        """Its password may be short-lived, and able to write only if it was asked for `pushing`."""

    def committer(self) -> Committer: ...

    def propose(self, proposal: Proposal) -> PullRequestFacts:
        """Open the branch's pull request, or update the open one. Safe to repeat."""

    def pull_request(self, thread_key: str) -> PullRequestFacts:
        """As it is now."""

    def has_reviewer(self, thread_key: str, reviewer: str) -> bool:
        """Whether they have been asked for a review, or have given one."""

    def request_review(self, thread_key: str, reviewer: str) -> None:
        """A repeat asks again someone who has answered in between."""

    def withdraw_auto_merge(self, thread_key: str) -> None:
        """Returns only once it is known to be off. Safe to repeat."""

    def contribution(self, thread: ThreadFacts) -> Contribution | None:
        """None if the Thread is no pull request."""

    def competitor(self, thread: ThreadFacts) -> str | None:
        """The address of an open pull request, not the agent's, that says it closes this issue."""

    def is_private(self) -> bool: ...

    def is_public(self) -> bool:
        """Where the Forge does not say, a repository is neither private nor public."""

    def source_at(self, site: str, repository: str) -> "tuple[Workplace, Forge] | None":
        """The enabled Source that has this repository, as `https://HOST` and `OWNER/NAME` name it, and its Forge."""

    def history(self, since: datetime) -> Sequence[PastThread]:
        """The Threads in which someone has written since then, newest first."""

    def search(self, words: str, limit: int) -> list[ThreadFacts]:
        """This repository's issues and pull requests that have the words, best first."""


@dataclass(frozen=True)
class Workplace:
    """The repository in which a Source's Tickets work, and the Source that speaks for it."""

    source: str
    repository: str


class Pusher(Protocol):
    def push(self, ticket_id: int, remote: Remote, *, branch: str, sha: str) -> None:
        """Move the branch forward to a commit that was checked and kept for this Ticket. Safe to repeat."""


def pusher() -> Pusher:
    return cast(Pusher, load(settings.PUSHER))
