"""The parts of Feishu's JSON that are used. An event and the history give one message in two shapes."""

import json
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AliasPath, BaseModel, BeforeValidator, Field

from superagent.config.text import Text

T = TypeVar("T")

Payload = dict[str, Any]
Id = Annotated[Text, Field(pattern=r"^[^\s/#]{1,200}$")]
OptionalId = Annotated[Text, Field(pattern=r"^[^\s/#]{0,200}$")]
Milliseconds = Annotated[int, Field(ge=0, lt=10**14)]
NullAsEmpty = BeforeValidator(lambda value: [] if value is None else value)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def _open_id(value: object) -> object:
    return value.get("open_id") if isinstance(value, dict) else value


def json_object(data: bytes) -> Payload | None:
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


class Mention(BaseModel):
    key: Text = ""
    id: Annotated[Text, BeforeValidator(_open_id)] = ""
    name: Text = ""


@dataclass(frozen=True)
class ChatMessage:
    id: str
    chat: str
    root: str  # the first message of the reply chain; empty unless this is a reply
    parent: str
    topic: str
    type: str
    content: str  # JSON, whose shape depends on the type
    mentions: tuple[Mention, ...]
    sender: str
    by_bot: bool
    at: datetime
    recalled: bool = False


class _MessageFields(BaseModel):
    message_id: Id
    root_id: OptionalId = ""
    parent_id: OptionalId = ""
    thread_id: OptionalId = ""
    create_time: Milliseconds
    mentions: Annotated[list[Mention], NullAsEmpty] = []

    def read_as(self, chat: str, kind: str, content: str, sender: str, sender_type: str) -> ChatMessage:
        return ChatMessage(
            id=self.message_id,
            chat=chat,
            root=self.root_id,
            parent=self.parent_id,
            topic=self.thread_id,
            type=kind,
            content=content,
            mentions=tuple(self.mentions),
            sender=sender,
            by_bot=sender_type != "user",
            at=EPOCH + timedelta(milliseconds=self.create_time),
        )


class _EventMessage(_MessageFields):
    chat_id: Id
    chat_type: Text
    message_type: Text
    content: Text = ""


class MessageEvent(BaseModel):
    """The payload of an `im.message.receive_v1` event."""

    body: _EventMessage = Field(validation_alias=AliasPath("event", "message"))
    sender: OptionalId = Field("", validation_alias=AliasPath("event", "sender", "sender_id", "open_id"))
    sender_type: Text = Field(validation_alias=AliasPath("event", "sender", "sender_type"))

    @property
    def message(self) -> ChatMessage:
        body = self.body
        return body.read_as(body.chat_id, body.message_type, body.content, self.sender, self.sender_type)

    @property
    def is_direct(self) -> bool:
        return self.body.chat_type == "p2p"


class HistoryItem(_MessageFields):
    """A message in the history. A bot is named there by its app's id."""

    msg_type: Text = ""
    deleted: bool | None = False
    content: Text = Field("", validation_alias=AliasPath("body", "content"))
    sender: Text = Field("", validation_alias=AliasPath("sender", "id"))
    sender_bot: Text = Field("", validation_alias=AliasPath("sender", "open_bot_id"))
    sender_type: Text = Field("", validation_alias=AliasPath("sender", "sender_type"))

    def message_in(self, chat: str) -> ChatMessage:
        message = self.read_as(chat, self.msg_type, self.content, self.sender_bot or self.sender, self.sender_type)
        return replace(message, recalled=bool(self.deleted))


class SentMessage(BaseModel):
    message_id: Text = ""
    thread_id: Text = ""


class Member(BaseModel):
    member_id: Text = ""
    name: Text = ""


class User(BaseModel):
    name: Text = Field("", validation_alias=AliasPath("user", "name"))


class BotInfo(BaseModel):
    open_id: Id = Field(validation_alias=AliasPath("bot", "open_id"))
    name: Text = Field("", validation_alias=AliasPath("bot", "app_name"))


class IgnoredAnswer(BaseModel):
    """An answer of which nothing is read."""


class ItemPage(BaseModel, Generic[T]):
    items: Annotated[list[T], NullAsEmpty] = []
    has_more: bool | None = False
    page_token: Text = ""
