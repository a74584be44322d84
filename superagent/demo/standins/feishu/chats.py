"""People, chats and messages."""

import json
import re
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from superagent.demo.standins.exchange import Json


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(16)}"


@dataclass(eq=False)
class Person:
    name: str
    app_id: str = ""  # only a bot has one
    id: str = field(default_factory=lambda: new_id("ou"))


@dataclass(eq=False)
class Message:
    chat: "Chat" = field(repr=False)
    sender: Person
    type: str
    content: Json
    mentions: Sequence[Person] = ()  # the text names the first person as `@_user_1`
    parent: "Message | None" = field(default=None, repr=False)
    topic: str = ""
    id: str = field(default_factory=lambda: new_id("om"))
    at: float = field(default_factory=time.time)
    recalled: bool = False
    reactions: list[str] = field(default_factory=list)
    images: dict[str, bytes] = field(default_factory=dict, repr=False)
    answer: Json | None = None
    """The receiver's reply to the message's event; None if the event was not delivered."""

    @property
    def text(self) -> str:
        return str(self.content.get("text", ""))

    @property
    def root(self) -> "Message":
        return self.parent.root if self.parent else self

    @property
    def encoded(self) -> str:
        return json.dumps(self.content, ensure_ascii=False)

    def reply(self, sender: Person, text: str, *, in_topic: bool = False) -> "Message":
        return self.chat.say(sender, text, parent=self, in_topic=in_topic)


@dataclass(eq=False)
class Chat:
    bot: Person
    members: list[Person]
    announce: Callable[[Message], None] = field(repr=False)
    is_direct: bool = False
    id: str = field(default_factory=lambda: new_id("oc"))
    has_bot: bool = True
    allows_topics: bool = True
    messages: list[Message] = field(default_factory=list)

    @property
    def said(self) -> list[Message]:
        """Returns the messages that the bot has sent to this chat."""
        return [message for message in self.messages if message.sender is self.bot]

    def say(self, sender: Person, text: str, *, parent: Message | None = None, in_topic: bool = False) -> Message:
        """Send a text. `@all`, and `@` with the name of the bot or a member, become mentions, as in Feishu's app."""
        people = {person.name: person for person in (*self.members, self.bot)}
        named = list(dict.fromkeys(name for name in re.findall(r"@([\w-]+)", text, re.ASCII) if name in people))
        keys = {"all": "@_all"} | {name: f"@_user_{number}" for number, name in enumerate(named, 1)}
        content = {"text": re.sub(r"@([\w-]+)", lambda found: keys.get(found[1], found[0]), text, flags=re.ASCII)}
        message = Message(self, sender, "text", content, [people[name] for name in named], parent)
        return self.send(message, in_topic=in_topic)

    def send(self, message: Message, *, in_topic: bool = False) -> Message:
        """Add the message. A reply to a message in a topic joins that topic, and `in_topic` starts a new topic."""
        if parent := message.parent:
            parent.topic = parent.topic or (new_id("omt") if in_topic else "")
            message.topic = parent.topic
        self.messages.append(message)
        if message.sender is not self.bot:
            self.announce(message)
        return message

    def history(self) -> list[Message]:
        """Returns the messages that the chat's history lists, which has only the first message of each topic."""
        return [each for each in self.messages if not (each.topic and each.parent and each.parent.topic == each.topic)]
