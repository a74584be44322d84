"""A stand-in for Feishu: the messaging API, signed and encrypted webhooks, and the long connection."""

from superagent.demo.standins.feishu.chats import Chat, Message, Person
from superagent.demo.standins.feishu.events import Answer, sealed
from superagent.demo.standins.feishu.service import Feishu

__all__ = ["Answer", "Chat", "Feishu", "Message", "Person", "sealed"]
