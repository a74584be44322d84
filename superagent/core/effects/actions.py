"""What an Effect does."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from superagent.core.ports import Reaction, Value


class Say(Value):
    do: Literal["say"] = "say"
    text: str


class React(Value):
    do: Literal["react"] = "react"
    handle: str
    reaction: Reaction


class Push(Value):
    do: Literal["push"] = "push"
    branch: str
    sha: str


class Propose(Value):
    do: Literal["propose"] = "propose"
    branch: str
    base: str
    title: str
    body: str
    draft: bool


EffectAction = Say | React | Push | Propose
ACTION: TypeAdapter[EffectAction] = TypeAdapter(Annotated[EffectAction, Field(discriminator="do")])
