"""One company's Feishu, with one app, as the API's routes see it."""

import secrets
import time
from dataclasses import dataclass, field

from superagent.demo.standins.exchange import Refusal
from superagent.demo.standins.feishu.chats import Chat, Message, Person

SCOPES = frozenset(
    {
        "im:message.group_at_msg:readonly",
        "im:message.p2p_msg:readonly",
        "im:message.group_msg",
        "im:message:send_as_bot",
        "im:message.reactions:write_only",
        "im:message:readonly",
        "im:chat.members:read",
        "contact:contact.base:readonly",
        "contact:user.base:readonly",
    }
)
MESSAGES_A_SECOND = 5
FREE_CALLS = 10_000


def refusal(code: int, message: str, status: int = 400, headers: dict[str, str] | None = None) -> Refusal:
    return Refusal(status, message, headers=headers, details={"code": code})


@dataclass
class Tenant:
    bot: Person
    app_secret: str = field(default_factory=lambda: secrets.token_hex(16))
    scopes: set[str] = field(default_factory=lambda: set(SCOPES))
    tokens: set[str] = field(default_factory=set)
    people: list[Person] = field(default_factory=list)
    chats: list[Chat] = field(default_factory=list)
    sent: dict[str, Message] = field(default_factory=dict)  # the bot's messages, by the `uuid` that they were sent with
    calls_left: int = FREE_CALLS  # of this month's

    def count_call(self, path: str) -> None:
        """The directory's calls are free, as are those for a token or a long connection."""
        if not path.startswith("/open-apis/contact/"):
            if self.calls_left <= 0:
                raise refusal(99991403, "This month's API call quota has been exceeded", 429)
            self.calls_left -= 1

    def require(self, *scopes: str) -> None:
        if missing := [scope for scope in scopes if scope not in self.scopes]:
            raise refusal(99991672, f"Access denied. One of the following scopes is required: [{missing[0]}].")

    def chat(self, chat_id: str) -> Chat:
        if not (chat := next((each for each in self.chats if each.id == chat_id and each.has_bot), None)):
            raise refusal(230002, "The bot can not be outside the group.")
        return chat

    def messages(self) -> list[Message]:
        return [message for chat in self.chats for message in chat.messages]

    def message(self, message_id: str, *, recalled_too: bool = False) -> Message:
        if not (message := next((each for each in self.messages() if each.id == message_id), None)):
            raise refusal(230001, "Your request contains an invalid request parameter.")
        self.chat(message.chat.id)
        if message.recalled and not recalled_too:
            raise refusal(230011, "The message was withdrawn.")
        return message

    def check_pace(self, chat: Chat) -> None:
        if sum(0 <= time.time() - message.at < 1 for message in chat.said) >= MESSAGES_A_SECOND:
            raise refusal(99991400, "request trigger frequency limit", 429, {"x-ogw-ratelimit-reset": "1"})
