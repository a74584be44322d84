"""The JSON of a message in an event, and in the API. The two differ in most of their field names."""

from superagent.demo.standins.exchange import Json
from superagent.demo.standins.feishu.chats import Message, Person

TENANT = "736588c9260f175e"


def received(message: Message) -> Json:
    sender, chat_type = message.sender, "p2p" if message.chat.is_direct else "group"
    shape = _shared(message, [{"id": _ids(person)} for person in message.mentions])
    return {
        "sender": {"sender_id": _ids(sender), "sender_type": "bot" if sender.app_id else "user", "tenant_key": TENANT},
        "message": shape | {"chat_type": chat_type, "message_type": message.type, "content": message.encoded},
    }


def item(message: Message) -> Json:
    sender = message.sender
    return _shared(message, [_named(person) for person in message.mentions]) | {
        "msg_type": message.type,
        "deleted": message.recalled,
        "updated": False,
        "sender": _named(sender) | {"sender_type": "app" if sender.app_id else "user", "tenant_key": TENANT},
        "body": {"content": "This message was recalled" if message.recalled else message.encoded},
    }


def _shared(message: Message, mentioned: list[Json]) -> Json:
    mentions = [
        ids | {"key": f"@_user_{number}", "name": person.name, "tenant_key": TENANT}
        for number, (person, ids) in enumerate(zip(message.mentions, mentioned, strict=True), 1)
    ]
    milliseconds = str(int(message.at * 1000))
    return (
        {"message_id": message.id, "chat_id": message.chat.id, "create_time": milliseconds, "update_time": milliseconds}
        | ({"root_id": message.root.id, "parent_id": message.parent.id} if message.parent else {})
        | ({"thread_id": message.topic} if message.topic else {})
        | ({"mentions": mentions} if mentions else {})
    )


def _ids(person: Person) -> Json:
    return {"open_id": person.id, "union_id": person.id.replace("ou_", "on_"), "user_id": None}


def _named(person: Person) -> Json:
    return {"id": person.app_id, "id_type": "app_id"} if person.app_id else {"id": person.id, "id_type": "open_id"}
