"""Handing a verified event to intake, whether it came by webhook or over the long connection."""

import json

from pydantic import ValidationError

from policy import versions
from sources.feishu.causes import FeishuCause
from sources.feishu.client.bot import Bot
from sources.feishu.names.requests import ask_for_name
from sources.feishu.payloads.content import Unreadable
from sources.feishu.payloads.objects import MessageEvent, Payload
from sources.feishu.settings import KIND
from sources.feishu.webhook.translate import scope_of, translate
from sources.feishu.webhook.verification import without_token
from sources.webhooks import Filtered
from superagent.config.causes import Cause
from superagent.config.fields import describe_errors
from superagent.config.text import shorten, storable
from superagent.core import allowed_list_sync, intake
from superagent.core.causes import DeliveryCause
from superagent.core.lessons import message_changes
from superagent.core.threads.models import Delivery

Outcome = Delivery.Outcome
MESSAGE_EVENT = "im.message.receive_v1"
RECALL_EVENT = "im.message.recalled_v1"
MEMBER_EVENTS = {f"im.chat.member.user.{each}_v1" for each in ("added", "deleted", "withdrawn")}


def receive(source: str, payload: Payload) -> Delivery:
    guid = _text_at(payload, "header", "event_id") or _text_at(payload, "uuid")
    event = _text_at(payload, "header", "event_type") or _text_at(payload, "event", "type")
    return _take(Delivery(kind=KIND, receiver=source, guid=guid, event=event), payload)


def replay(delivery: Delivery) -> None:
    """Take a kept payload again."""
    _take(delivery, json.loads(bytes(delivery.payload or b"")))


def _take(delivery: Delivery, payload: Payload) -> Delivery:
    """Record the Delivery and store its message. A payload that cannot be translated now is kept."""
    bot = Bot.of(delivery.receiver)
    delivery.source = source = bot.source
    try:
        if not source.enabled:
            raise Filtered(DeliveryCause.SOURCE_OFF(source=source.name))
        if delivery.event in MEMBER_EVENTS and _is_about_synced_group(source.name, payload):
            allowed_list_sync.request(source.name)
            return intake.record(delivery, Outcome.STORED, FeishuCause.MEMBERS_WILL_BE_READ())
        recalled = _text_at(payload, "event", "message_id") if delivery.event == RECALL_EVENT else ""
        if message_changes.notice_deletion(source, "", recalled):
            return intake.record(delivery, Outcome.STORED, DeliveryCause.RETIRED_A_LESSON())
        if delivery.event != MESSAGE_EVENT:
            raise Filtered(FeishuCause.UNUSED_FEISHU_EVENT(message_event=MESSAGE_EVENT))
        received = MessageEvent.model_validate(payload)
        scope = scope_of(bot.settings, received.message.chat, direct=received.is_direct)
        if not (bot.open_id or received.is_direct):
            return intake.defer(delivery, source, FeishuCause.AWAITS_OPEN_ID(), without_token(payload))
        event = translate(bot, received.message, scope)
    except Filtered as reason:
        return intake.record(delivery, Outcome.FILTERED, Cause(reason))
    except (ValidationError, Unreadable) as error:
        why = describe_errors(error) if isinstance(error, ValidationError) else str(error)
        return intake.record(delivery, Outcome.FAILED, storable(why), keep=without_token(payload))
    if intake.receive(delivery, source, event).outcome == Outcome.STORED:
        ask_for_name(source.name, event.message.actor)
    return delivery


def _is_about_synced_group(source: str, payload: Payload) -> bool:
    return versions.current().policy.of(source).sync == f"chat:{_text_at(payload, 'event', 'chat_id')}"


def _text_at(value: object, *path: str) -> str:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return shorten(storable(value), 100) if isinstance(value, str) else ""
