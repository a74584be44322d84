"""What the webhook takes, and what it refuses."""

import json

import pytest
from django.db import OperationalError

from sources.feishu.webhook.verification import decrypt
from superagent.core import intake
from superagent.core.threads.models import Delivery, Trigger
from superagent.demo.standins.feishu import Message, sealed
from superagent.demo.standins.feishu.events import signed

KEY = "the app's encrypt key"


@pytest.fixture
def event(heard):
    """Of a request that has not been delivered."""
    request = Message(heard.group, heard.alice, "text", {"text": "@_user_1 fix it"}, [heard.feishu.bot])
    return heard.feishu.event_of(request)


def with_token(event, token):
    return event | {"header": event["header"] | {"token": token}}


@pytest.mark.parametrize("key", ["", KEY])
def test_url_check_is_answered_only_with_the_right_token(heard, post, key):
    heard.set(encrypt_key=key)
    check = {"type": "url_verification", "challenge": "abc", "token": heard.feishu.verification_token}
    answer = post(*sealed(check, key))
    assert (answer.status_code, answer.json()) == (200, {"challenge": "abc"})
    assert post(*sealed(check | {"token": "guess"}, key)).status_code == 401


@pytest.mark.parametrize(("key", "path"), [("", "/webhooks/feishu/chat"), (KEY, "/webhooks/feishu/chat/")])
def test_request_is_stored_once_whatever_its_event_id(heard, post, event, key, path):
    heard.set(encrypt_key=key)
    again = event | {"header": event["header"] | {"event_id": "another"}}
    answers = [post(*sealed(each, key), path=path) for each in (event, again)]
    assert [(each.status_code, each.json()["outcome"]) for each in answers] == [(200, "stored"), (200, "duplicate")]
    trigger = Trigger.objects.get()
    assert (trigger.text, trigger.addressing, trigger.actor_id) == ("@agent fix it", "mention", heard.alice.id)


def test_event_without_the_token_is_refused(post, event):
    for token in ["guess", "", None, 7, "\ud800"]:
        assert post(with_token(event, token)).status_code == 401
    assert post({}).status_code == 401
    assert "encrypt_key" in post(*sealed(event, KEY)).json()["error"]
    assert not Delivery.objects.exists()


def test_with_an_encrypt_key_an_event_must_be_signed_and_decryptable(heard, post, event):
    heard.set(encrypt_key=KEY)
    body, headers = sealed(event, KEY)
    undecryptable = [json.dumps({"encrypt": each}).encode() for each in ["", "AAAA", "not base64 é", 7, "A" * 64]]
    forged = [
        (event, {}),
        (body, {}),
        (body + b" ", headers),
        (body, headers | {"X-Lark-Request-Nonce": "another"}),
        sealed(event, "another key"),
        sealed(with_token(event, "guess"), KEY),
        *((each, signed(each, KEY)) for each in undecryptable),
    ]
    assert {post(*each).status_code for each in forged} == {401}
    assert not Delivery.objects.exists()


def test_source_without_a_token_takes_no_webhook(heard, post, event):
    heard.set(transport="websocket", verification_token="")
    assert post(with_token(event, "")).status_code == 401


def test_wrong_calls_are_refused_with_their_cause(heard, post, event, client):
    assert {post(body).status_code for body in [b"", b"[]", b"{", b"\xff", b"[" * 100_000]} == {400}
    assert {post(event, path=f"/webhooks/feishu/{name}/").status_code for name in ["nobody", "widgets"]} == {404}
    assert client.get("/webhooks/feishu/chat/").status_code == 405
    assert post(b" " * (2**20 + 1)).status_code == 413


def test_event_that_could_not_be_stored_is_asked_for_again(post, event, monkeypatch):
    def fail(*arguments):
        raise OperationalError

    monkeypatch.setattr(intake, "receive", fail)
    assert post(event).status_code == 503


def test_unknown_event_and_message_types_are_taken_and_recorded(heard, post):
    feishu = heard.feishu
    assert post(feishu.event("im.chat.updated_v9", {})).status_code == 200
    old_style = {"uuid": "1", "token": feishu.verification_token, "event": {"type": "p2p_chat_create"}}
    assert post(old_style).status_code == 200
    direct = feishu.direct(heard.alice)
    assert "hologram" in direct.send(Message(direct, heard.alice, "hologram", {"key": 1})).answer["reason"]
    assert list(Delivery.objects.order_by("id").values_list("event", "outcome")) == [
        ("im.chat.updated_v9", "filtered"),
        ("p2p_chat_create", "filtered"),
        ("im.message.receive_v1", "filtered"),
    ]


@pytest.mark.parametrize("change", [{"content": "not JSON"}, {"message_id": None}, {"create_time": "9" * 30}])
def test_event_of_the_wrong_shape_is_kept_without_its_token(heard, post, event, change):
    event["event"]["message"] |= change
    answer = post(event).json()
    assert answer["outcome"] == "failed"
    assert next(iter(change)) in answer["reason"]
    kept = bytes(Delivery.objects.get().payload).decode()
    assert heard.alice.id in kept
    assert heard.feishu.verification_token not in kept


def test_source_that_is_switched_off_stores_nothing(heard):
    heard.set(enabled=False)
    assert heard.ask().answer == {"outcome": "filtered", "reason": "the Source chat is switched off"}


@pytest.mark.parametrize(
    ("name", "text", "addressing"),
    [
        ("nonebot_group_text", "bot /say 12345", "none"),
        ("nonebot_group_text_mention", "@bot /say 34567", "mention"),
        ("chyroc_group_reply_doc_example", "test", "none"),
    ],
)
def test_published_events_are_understood(heard, post, feishu_payloads, name, text, addressing):
    payload = json.loads((feishu_payloads / f"{name}.json").read_text())
    message = payload["event"]["message"]
    chats = [{"id": message["chat_id"], "receive": "all"}]
    heard.set(verification_token=payload["header"]["token"], bot_open_id="open_id", chats=chats)
    assert post(payload).json()["outcome"] == "stored"
    trigger = Trigger.objects.get()
    assert (trigger.text, trigger.addressing) == (text, addressing)
    assert trigger.actor_id == payload["event"]["sender"]["sender_id"]["open_id"]
    assert trigger.thread.name == f"chat/{message.get('root_id', message['message_id'])}"


def test_published_url_checks_and_cipher_vectors_pass(heard, post, feishu_payloads):
    plain = json.loads((feishu_payloads / "nonebot_url_verification.json").read_text())
    heard.set(verification_token=plain["token"])
    assert post(plain).json() == {"challenge": plain["challenge"]}

    greeting, check = json.loads((feishu_payloads / "decrypt_vectors.json").read_text())
    assert decrypt(greeting["encrypt"], greeting["key"]).decode() == greeting["plaintext"]
    heard.set(encrypt_key=check["key"], verification_token=json.loads(decrypt(check["encrypt"], check["key"]))["token"])
    encrypted = (feishu_payloads / "nodesdk_url_verification_encrypted.json").read_bytes()
    assert post(encrypted).json() == {"challenge": check["challenge"]}
