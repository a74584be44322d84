"""The routes under /open-apis that need an access token."""

import json
import time
from collections.abc import Sequence

from superagent.demo.standins.exchange import Json, Request, Response
from superagent.demo.standins.feishu import shapes
from superagent.demo.standins.feishu.chats import Chat, Message
from superagent.demo.standins.feishu.tenant import Tenant, refusal
from superagent.demo.standins.server import Routes

MESSAGES = "/open-apis/im/v1/messages"
MESSAGE = rf"{MESSAGES}/(?P<message>[^/]+)"
UUID_SECONDS = 3600
LONGEST_UUID = 50
LARGEST_TEXT = 150 * 1024
EMOJI = {"OK", "OnIt", "THUMBSUP", "DONE", "Get"}

routes = Routes()


@routes.on("GET", "/open-apis/bot/v3/info")
def bot_info(tenant: Tenant, request: Request) -> Response:
    """Unlike every other reply, the bot's info has no `data` field."""
    return Response.of({"code": 0, "msg": "ok", "bot": {"open_id": tenant.bot.id, "app_name": tenant.bot.name}})


@routes.on("GET", r"/open-apis/contact/v3/users/(?P<open_id>[^/]+)")
def user(tenant: Tenant, request: Request, open_id: str) -> Response:
    tenant.require("contact:contact.base:readonly")
    if not (person := next((each for each in tenant.people if each.id == open_id), None)):
        raise refusal(41050, "no user authority error")
    name = {"name": person.name} if "contact:user.base:readonly" in tenant.scopes else {}
    return _data({"user": {"open_id": person.id, **name}})


@routes.on("GET", r"/open-apis/im/v1/chats/(?P<chat>[^/]+)/members")
def members(tenant: Tenant, request: Request, chat: str) -> Response:
    tenant.require("im:chat.members:read")
    if (found := tenant.chat(chat)).is_direct:
        raise refusal(232001, "Your request contains an invalid request parameter.")
    people = [each for each in found.members if not each.app_id]
    return _page(request, [{"member_id_type": "open_id", "member_id": each.id, "name": each.name} for each in people])


@routes.on("GET", MESSAGES)
def history(tenant: Tenant, request: Request) -> Response:
    query = request.query
    if query["container_id_type"] == "thread":  # a topic's history takes no time range
        found = [each for each in tenant.messages() if each.topic == query["container_id"]]
    else:
        everything = tenant.chat(query["container_id"]).history()
        found = [each for each in everything if each.at >= int(query.get("start_time", 0))]
    _require_reading(tenant, found[0].chat if found else None)
    found.sort(key=lambda each: each.at, reverse=query.get("sort_type") == "ByCreateTimeDesc")
    return _page(request, [shapes.item(each) for each in found])


@routes.on("GET", MESSAGE)
def one_message(tenant: Tenant, request: Request, message: str) -> Response:
    found = tenant.message(message, recalled_too=True)
    _require_reading(tenant, found.chat)
    return _data({"items": [shapes.item(found)]})


@routes.on("GET", rf"{MESSAGE}/resources/(?P<key>[^/]+)")
def resource(tenant: Tenant, request: Request, message: str, key: str) -> Response:
    tenant.require("im:message:readonly")
    if request.query.get("type") != "image" or key not in (images := tenant.message(message).images):
        raise refusal(234003, "File not in message.")
    return Response(200, images[key], {"Content-Type": "image/png"})


@routes.on("POST", MESSAGES)
def send(tenant: Tenant, request: Request) -> Response:
    if request.query.get("receive_id_type") != "chat_id":
        raise refusal(230001, "Your request contains an invalid request parameter.")
    return _send(tenant, request.json, tenant.chat(request.json["receive_id"]), None)


@routes.on("POST", rf"{MESSAGE}/reply")
def reply(tenant: Tenant, request: Request, message: str) -> Response:
    parent = tenant.message(message)
    if request.json.get("reply_in_thread") and not parent.chat.allows_topics:
        raise refusal(230071, "The group to which the message belongs does not support reply in thread.")
    return _send(tenant, request.json, parent.chat, parent)


@routes.on("POST", rf"{MESSAGE}/reactions")
def react(tenant: Tenant, request: Request, message: str) -> Response:
    tenant.require("im:message.reactions:write_only")
    found, emoji = tenant.message(message), request.json["reaction_type"]["emoji_type"]
    if emoji not in EMOJI:
        raise refusal(231001, "reaction type is invalid.")
    if emoji not in found.reactions:
        found.reactions.append(emoji)
    return _data({"reaction_id": f"{found.id}{emoji}", "reaction_type": {"emoji_type": emoji}})


def _send(tenant: Tenant, body: Json, chat: Chat, parent: Message | None) -> Response:
    tenant.require("im:message:send_as_bot")
    uuid = body.get("uuid", "")
    if len(uuid) > LONGEST_UUID or not isinstance(body["content"], str):
        raise refusal(99992402, "field validation failed")
    if len(json.dumps(body)) > LARGEST_TEXT:
        raise refusal(230025, "The length of the message content reaches its limit.")
    if (first := tenant.sent.get(uuid)) and time.time() - first.at < UUID_SECONDS:
        return _data(shapes.item(first))
    tenant.check_pace(chat)
    message = Message(chat, tenant.bot, body["msg_type"], json.loads(body["content"]), parent=parent)
    chat.send(message, in_topic=bool(body.get("reply_in_thread")))
    if uuid:
        tenant.sent[uuid] = message
    return _data(shapes.item(message))


def _require_reading(tenant: Tenant, chat: Chat | None) -> None:
    tenant.require("im:message:readonly", *(["im:message.group_msg"] if chat and not chat.is_direct else []))


def _page(request: Request, items: Sequence[Json]) -> Response:
    start, size = int(request.query.get("page_token", 0)), int(request.query.get("page_size", 20))
    if size > 50:
        raise refusal(99992402, "field validation failed")
    more = {"page_token": str(start + size)} if start + size < len(items) else {}
    return _data({"items": items[start : start + size], "has_more": bool(more), **more})


def _data(data: Json) -> Response:
    return Response.of({"code": 0, "msg": "success", "data": data})
