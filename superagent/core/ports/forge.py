"""The interface to the repository in which a Ticket works."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Protocol, cast, runtime_checkable

from django.conf import settings

from superagent.config.schema import RepositorySettings
from superagent.core.ports.channel import Outgoing
from superagent.core.ports.checks import Checks
from superagent.core.ports.events import Actor, Event, Message, ThreadFacts
from superagent.core.ports.failures import Refused
from superagent.core.ports.loading import load
from superagent.core.ports.merger import Merger
from superagent.core.ports.review import Review, ReviewSender
from superagent.work.lease import Lease


@dataclass(frozen=True)
class Remote:
    """All that git needs to reach a repository. A Remote holds a password, so it never enters a sandbox."""

    url: str
    username: str
    password: str
    default_branch: str
    may_lag: bool = False  # the password was just issued for this repository, so "not found" soon passes

    def __repr__(self) -> str:
        return f"Remote({self.url})"


@dataclass(frozen=True)
class Committer:
    name: str
    email: str
    signing_key: str = field(default="", repr=False)  # the key never enters a sandbox
    signs_off: bool = False


@dataclass(frozen=True)
class PullText:
    """A pull request's title and body, without what the Forge adds to them, and with plain line ends."""

    title: str = ""
    body: str = ""


@dataclass(frozen=True)
class Proposal:
    branch: str
    base: str
    title: str
    body: Outgoing
    draft: bool
    keeps_draft: bool = False  # a person has made the pull request a draft, so it is not marked ready
    written: PullText | None = None  # the agent's part of the open pull request's text; the rest is people's
    is_retry: bool = False  # an earlier attempt may have got through
    attempted: PullText | None = None  # what `written` became if that attempt changed the text
    record: Callable[[PullText], None] = lambda _: None  # gets the next `attempted`, before the text is changed
    earlier: Sequence[str] = ()  # the Thread keys of the Ticket's pull requests that have ended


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
    text: PullText = PullText()


@dataclass(frozen=True)
class Fork:
    """The branch of another repository, from which a pull request comes."""

    branch: str
    url: str  # git's address for it; empty unless its owner lets the repository's writers push there
    people: Sequence[Actor]  # those who choose its commits: the pull request's author and the fork's owner


@dataclass(frozen=True)
class Contribution:
    """A pull request on which someone made a request."""

    state: PullState
    base: str
    ref: str  # the ref under which the repository keeps the pull request's head commit, even one from a fork
    branch: str  # the head branch; empty if that is in a fork
    is_protected: bool = False  # whether the head branch is protected
    fork: Fork | None = None


class PastThread(Protocol):
    facts: ThreadFacts
    events: Sequence[Event]  # from the period that was asked for, oldest first, without the agent's own

    def before(self, event: Event) -> list[Message]:
        """Returns all that had been written in the Thread before this event, the opening first."""


class Forge(Protocol):
    """The service's API for one repository. A Forge never runs git."""

    @property
    def settings(self) -> RepositorySettings: ...

    @property
    def checks(self) -> Checks: ...

    @property
    def merger(self) -> Merger | None:
        """The second account, which may merge, or None if the team has given none."""

    def remote(self, *, pushing: bool = False) -> Remote:
        """Returns git's access. The password may be short-lived, and able to write only if asked for with `pushing`."""

    def committer(self) -> Committer: ...

    def propose(self, proposal: Proposal) -> tuple[PullRequestFacts, PullText]:
        """Open the branch's pull request, or update the open one and keep what people changed. Must be safe to repeat.

        Returns it with the agent's part of its text, which is the next Proposal's `written`.
        """

    def update_text(self, thread_key: str, proposal: Proposal) -> PullText:
        """Update only the text of the agent's open pull request, as `propose` does, and return the agent's part."""

    def file_url(self, commit: str, path: str) -> str:
        """Returns the address at which a post can show an image of this commit to whoever may read the repository."""

    def find_proposed(self, key: str, since: datetime) -> PullRequestFacts | None:
        """Returns the latest pull request that the agent opened after that time with this `Outgoing.key`, if any."""

    def pull_request(self, thread_key: str) -> PullRequestFacts:
        """Returns the pull request as it is now."""

    def has_reviewer(self, thread_key: str, reviewer: str) -> bool:
        """Returns whether this person has been asked to review the pull request, or has reviewed it."""

    def request_review(self, thread_key: str, reviewer: str) -> None:
        """Ask for a review. This is not safe to repeat: someone who has reviewed in between is asked again."""

    def review_sender(self, thread_key: str, review: Review) -> ReviewSender:
        """Returns what posts this review of the agent's on the pull request."""

    def withdraw_auto_merge(self, thread_key: str) -> None:
        """Turn auto-merge off, and return only once it is known to be off. Must be safe to repeat."""

    def contribution(self, thread: ThreadFacts) -> Contribution | None:
        """Returns the pull request that this Thread is, or None if the Thread is no pull request."""

    def approvers(self, thread_key: str, sha: str) -> list[Actor]:
        """Returns those whose standing review of the pull request approves this very commit."""

    def competitor(self, thread: ThreadFacts) -> str | None:
        """Returns the address of an open pull request, not the agent's, that says it closes this issue, if any."""

    def is_private(self) -> bool: ...

    def is_public(self) -> bool:
        """Returns whether the repository is public. If the service does not say, this and `is_private` are False."""

    def source_at(self, site: str, repository: str) -> "tuple[Workplace, Forge] | None":
        """Returns the Workplace and Forge of the enabled Source for `https://HOST` and `OWNER/NAME`, or None."""

    def history(self, since: datetime) -> Sequence[PastThread]:
        """Returns the Threads in which someone has written since that time, newest first."""

    def search(self, words: str, limit: int) -> list[ThreadFacts]:
        """Returns this repository's issues and pull requests that have the words, best first."""


@dataclass(frozen=True)
class PastRequest:
    """An issue as it stood before work on its fix was first committed. Its texts are redacted."""

    title: str
    text: str
    url: str
    thread: str  # the Thread's name, such as acme/widgets#12
    comments: tuple[str, ...] = ()  # people's, oldest first


@runtime_checkable
class PastRequests(Protocol):
    """What a Forge may also implement."""

    def request_behind(self, message: str, before: datetime) -> PastRequest | None:
        """Returns the issue that a fix with this commit message settles, as it stood before that time.

        A pull request is never the request, since it describes the fix. This only reads, and needs no connected Source.
        """


def request_behind(forge: Forge, message: str, before: datetime) -> PastRequest | None:
    """Returns the request behind a past fix, or None if there is none or the Forge cannot tell."""
    return forge.request_behind(message, before) if isinstance(forge, PastRequests) else None


@dataclass(frozen=True)
class Workplace:
    """The repository in which a Source's Tickets work, and the Source that speaks for it."""

    source: str
    repository: str


class KeptBack(Refused):
    """The commits may not go out as they are. The message is for a person, and the remedy for the worker."""

    def __init__(self, reason: str, remedy: str) -> None:
        super().__init__(reason)
        self.remedy = remedy


@dataclass(frozen=True)
class PushFacts:
    sha: str
    previous: str  # the branch's tip before the push, if it had one
    rewrites: bool  # whether the new tip leaves `previous` behind
    commits: tuple[str, ...]  # the Ticket's own commits on the branch afterwards


class Pusher(Protocol):
    def push(self, ticket_id: int, lease: Lease, *, branch: str, sha: str, record: Callable[[PushFacts], None]) -> None:
        """Push the Ticket's own commits up to `sha`, on what the repository holds now. Must be safe to repeat.

        `record` is called before each write.
        """

    def store_files(self, forge: Forge, files: Mapping[str, bytes]) -> str:
        """Store the files in the repository under a ref that is no branch, and return their commit. Safe to repeat."""


def pusher() -> Pusher:
    return cast(Pusher, load(settings.PUSHER))
