"""Verifying Feishu's payloads, and reading a message's content."""

import json
from contextlib import suppress

from pydantic import ValidationError

from sources.feishu.payloads.content import Unreadable, content_of, images_in
from sources.feishu.payloads.objects import MessageEvent
from sources.feishu.settings import FeishuSettings
from sources.feishu.webhook.verification import verified_payload, without_token
from sources.webhooks import Rejected
from tests.fuzz.inputs import keys_in, varied

SETTINGS = {"kind": "feishu", "app_id": "cli_a", "app_secret": "a", "works_on": "widgets", "verification_token": "t"}
PLAIN, ENCRYPTED = (FeishuSettings.model_validate(SETTINGS | more) for more in ({}, {"encrypt_key": "k"}))
ELEMENTS = [
    {"tag": "text", "text": "Hi @_user_1"},
    {"tag": "at", "user_id": "@_user_1", "user_name": "Agent"},
    {"tag": "a", "href": "https://x.test"},
    {"tag": "img", "image_key": "img_1"},
    {"tag": "code_block", "language": "SH"},
    {"tag": "emotion", "emoji_type": "OK"},
]
MESSAGE = {
    **{"message_id": "om_1", "root_id": "", "parent_id": "", "thread_id": "", "chat_id": "oc_1", "chat_type": "group"},
    **{"create_time": "1700000000000", "message_type": "post"},
    "mentions": [{"key": "@_user_1", "id": {"open_id": "ou_bot"}, "name": "Agent"}],
}
SENDER = {"sender_id": {"open_id": "ou_1"}, "sender_type": "user"}
DOCUMENT = {
    "post": {"title": "A title", "content": [ELEMENTS], "text": "Hi"},
    "payload": {"header": {"token": "t"}, "type": "", "event": {"message": MESSAGE, "sender": SENDER}},
}

LONGEST = 150_000
SEEDS = [
    "message_type=text¦text=«![image](feishu:a/b) @_all »",
    'message_type=image¦post={"en_us": {"content": [[{"tag": "hr"}]]}}',
    "name=«a»¦text=«@_user_1»",
    '{"encrypt": "«AAAA»", "type": "url_verification", "token": "t"}',
    "«[»",
    *keys_in(DOCUMENT),
]


def run(data):
    for settings in (PLAIN, ENCRYPTED):
        with suppress(Rejected):
            verified_payload(data, {}, settings)
    document = varied(DOCUMENT, data)
    match document:
        case {"payload": {"event": {"message": dict(message)}}}:
            with suppress(RecursionError):
                message["content"] = json.dumps(document["post"])
    with suppress(Rejected, ValidationError, Unreadable, RecursionError):
        payload = verified_payload(json.dumps(document["payload"]).encode(), {}, PLAIN)
        without_token(payload)
        content = content_of(MessageEvent.model_validate(payload).message, ["ou_bot"])
        assert len(content.text) < 20 * LONGEST
        images_in([content.text, content.title])
