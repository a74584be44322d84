"""The actions that an Effect can carry, as they are stored in its payload."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from superagent.core.ports.channel import Reaction
from superagent.core.ports.events import Actor, Value
from superagent.core.ports.forge import PullText
from superagent.core.ports.review import Review


class Say(Value):
    do: Literal["say"] = "say"
    text: str
    strand: str = ""
    asks: Actor | None = None
    review: Review | None = None  # with this, the text is posted as that review's summary
    section: str = ""  # the host's own section, which goes before the text


class Resolve(Value):
    do: Literal["resolve"] = "resolve"
    strand: str


class React(Value):
    do: Literal["react"] = "react"
    handle: str
    reaction: Reaction


class Push(Value):
    do: Literal["push"] = "push"
    branch: str
    sha: str
    # These are filled in from PushFacts, just before the push.
    previous: str = ""
    rewrites: bool = False
    commits: tuple[str, ...] = ()


class Propose(Value):
    do: Literal["propose"] = "propose"
    branch: str
    title: str
    body: str
    draft: bool
    existing: str = ""  # the Thread key of someone else's pull request that got the push; it is read, not changed
    attempted: PullText | None = None  # the agent's part of the text, if an attempt got as far as changing it


class ShowEvidence(Value):
    do: Literal["show_evidence"] = "show_evidence"
    pull: int
    attempted: PullText | None = None  # as in Propose


class RequestReview(Value):
    do: Literal["request_review"] = "request_review"
    pull: int
    reviewer: str


class EnableMerge(Value):
    do: Literal["enable_merge"] = "enable_merge"
    pull: int
    sha: str


class WithdrawMerge(Value):
    do: Literal["withdraw_merge"] = "withdraw_merge"
    pull: int


class RerunCheck(Value):
    do: Literal["rerun_check"] = "rerun_check"
    pull_key: str  # the pull request's Thread key
    sha: str
    name: str
    handle: str  # with `ended`, the failure that is meant
    ended: str


EffectAction = (
    Say | Resolve | React | Push | Propose | ShowEvidence | RequestReview | EnableMerge | WithdrawMerge | RerunCheck
)
ACTION: TypeAdapter[EffectAction] = TypeAdapter(Annotated[EffectAction, Field(discriminator="do")])
