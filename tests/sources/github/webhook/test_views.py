"""The webhook's view: what is refused, and what is stored before the answer."""

import json
from urllib.parse import urlencode

import pytest
from django.db import OperationalError, connection

from superagent.core.threads.models import Delivery, Trigger
from superagent.ops.health import system_problems
from superagent.work.models import Work
from tests.support.world import configure

SIGNATURE = "X-Hub-Signature-256"


def outcome(response):
    assert response.status_code == 200
    return response.json()["outcome"]


@pytest.mark.parametrize("path", ["/webhooks/github/main/", "/webhooks/github/main"])
def test_mention_is_stored_with_its_eval_before_the_answer(post, mention, path):
    assert outcome(post(mention, path=path)) == "stored"
    trigger = Trigger.objects.get()
    assert (trigger.thread.name, trigger.actor_name, trigger.addressing) == ("acme/widgets#1", "alice", "mention")
    assert Work.objects.filter(kind="eval").exists()


def test_repeat_changes_nothing_whatever_its_guid(post, mention):
    outcomes = [outcome(post(mention, **{"X-GitHub-Delivery": guid})) for guid in "aab"]
    assert outcomes == ["stored", "duplicate", "duplicate"]
    assert Trigger.objects.count() == 1
    assert Work.objects.get(kind="eval").wakes == 1


def test_form_encoded_body_is_taken(post, mention):
    mention["comment"]["body"] = "@acme-agent a+b & 50% 修正"
    body = urlencode({"payload": json.dumps(mention, ensure_ascii=False)}).encode()
    assert outcome(post(body, kind="application/x-www-form-urlencoded")) == "stored"
    assert Trigger.objects.get().text == "@acme-agent a+b & 50% 修正"


@pytest.mark.parametrize("signature", ["", "sha256=", "sha256=" + "0" * 64, "sha256=é"])
def test_forged_delivery_is_refused_and_leaves_nothing(post, mention, signature):
    assert post(mention, **{SIGNATURE: signature}).status_code == 401
    assert not Delivery.objects.exists()


def test_account_without_a_secret_takes_no_delivery(post, mention, github):
    configure('github.main.webhook_secret = ""')
    github.webhook_secret = ""
    assert post(mention).status_code == 401


def test_githubs_own_test_vector_passes_the_signature_check(post):
    configure('''github.main.webhook_secret = "It's a Secret to Everybody"''')
    signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert post(b"Hello, World!", **{SIGNATURE: signature}).status_code == 400


@pytest.mark.parametrize(
    "body",
    [b"", b"[]", b"null", b"{", b"\xff\xfe", b"payload=1", b'{"a":' * 100_000],
    ids=lambda body: repr(body[:10]),
)
def test_body_that_is_no_json_object_is_refused(post, body):
    assert post(body).status_code == 400


def test_unknown_account_is_not_found(post, mention):
    assert post(mention, path="/webhooks/github/other/").status_code == 404


def test_large_body_is_taken_up_to_the_limit(post, mention):
    body = json.dumps(mention).encode()
    assert outcome(post(body.ljust(25 * 2**20))) == "stored"
    refused = post(body.ljust(25 * 2**20 + 1))
    assert refused.status_code == 413
    assert "25 MB" in refused.json()["error"]


def test_delivery_that_cannot_be_stored_is_answered_503_and_stores_no_part(post, mention):
    def disk_is_full(execute, sql, *rest):
        if sql.startswith("INSERT INTO threads_delivery"):
            raise OperationalError("database or disk is full")
        return execute(sql, *rest)

    with connection.execute_wrapper(disk_is_full):
        assert post(mention).status_code == 503
    assert outcome(post(mention)) == "stored"


@pytest.mark.parametrize(("event", "payload"), [("ping", {}), ("invented", {"action": []}), ("", {}), ("issues", {})])
def test_unknown_event_is_taken_and_recorded(post, event, payload):
    assert outcome(post(payload, event)) == "filtered"
    assert Delivery.objects.get().event == event


def test_signed_payload_that_cannot_be_translated_is_kept_and_shown(post, mention, redis_server):
    del mention["comment"]["id"]
    assert outcome(post(mention)) == "failed"
    delivery = Delivery.objects.get()
    assert "comment.id" in delivery.reason
    assert json.loads(bytes(delivery.payload)) == mention
    assert any("could not be understood" in problem.what for problem in system_problems.problems())


@pytest.mark.parametrize("login", ["acme-agent", "ACME-Agent", "acme-agent[bot]"])
def test_agents_own_comment_is_dropped(post, mention, login):
    mention["comment"]["user"]["login"] = login
    assert outcome(post(mention)) == "filtered"


@pytest.mark.parametrize("body", [None, "", "Ordinary talk", "> @acme-agent fix this"])
def test_unaddressed_comment_is_stored_only_where_everything_is_received(post, mention, body):
    mention["comment"]["body"] = body
    assert outcome(post(mention)) == "filtered"
    configure('sources.widgets.receive_all = ["comments"]')
    assert outcome(post(mention)) == "stored"
    assert Trigger.objects.get().addressing == "none"


def test_null_author_is_nobody(post, mention):
    mention["comment"]["user"] = mention["issue"]["user"] = None
    assert outcome(post(mention)) == "stored"
    assert Trigger.objects.get().actor_id == ""


def test_label_without_a_sender_is_nobodys(post, issue, alice):
    [labelled] = issue.label(alice, "superagent")
    assert outcome(post(labelled.payload | {"sender": None}, "issues")) == "stored"
    assert Trigger.objects.get().actor_id == ""


def test_nul_and_lone_surrogates_are_replaced(post, mention):
    mention["comment"]["body"] = mention["issue"]["title"] = mention["issue"]["body"] = "@acme-agent a\0b\ud800c"
    assert outcome(post(mention)) == "stored"
    assert Trigger.objects.get().text == "@acme-agent a\ufffdb\ufffdc"


def test_repository_is_matched_in_any_case_and_others_are_filtered(post, mention):
    mention["repository"]["full_name"] = "acme/gadgets"
    assert outcome(post(mention)) == "filtered"
    mention["repository"]["full_name"] = "ACME/Widgets"
    assert outcome(post(mention)) == "stored"


def test_source_that_is_switched_off_stores_nothing(post, mention):
    configure("sources.widgets.enabled = false")
    assert "switched off" in post(mention).json()["reason"]
    assert not Trigger.objects.exists()


def test_delivery_for_another_host_is_refused(post, mention, settings):
    settings.ALLOWED_HOSTS = ["agent.example.com"]
    assert post(mention, Host="other.example.com").status_code == 400
    assert not Delivery.objects.exists()
    assert outcome(post(mention, Host="agent.example.com")) == "stored"
