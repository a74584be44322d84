"""What an operator's script can do. Requests and replies go the way of any other explicit message."""

import pytest

from superagent.core.threads.models import Delivery, Trigger
from superagent.core.tickets.models import Ticket
from superagent.demo.standins.github.webhooks import sign
from superagent.demo.standins.model import say, tool
from tests.support.model_scripts import ANSWER, ASK, BLOCKED, FIX, IGNORE, STOP, WAIT
from tests.support.world import configure

REQUEST = {"source": "widgets", "text": "Fix the greeting\n\nIt says Welcom."}


def rows(get, resource):
    return get(f"{resource}/").json()["results"]


def test_request_goes_through_eval_to_a_pull_request_and_its_answer_is_listed(world, get, post):
    made = post("requests/", REQUEST)
    assert (made.status_code, made.json()["addressing"], made.json()["actor"]) == (201, "direct", "token:ci")
    world.work()
    [pull] = world.repository.pulls
    [ticket] = rows(get, "tickets")
    assert (ticket["stage"], ticket["mandate"]["strength"]) == ("person/review", "explicit")
    [message] = rows(get, "messages")
    assert (message["trigger"], message["state"], pull.html_url in message["text"]) == (made.json()["id"], "sent", True)
    assert "operator/" not in pull.body


def test_request_can_be_ignored_by_its_eval(world, get, post):
    world.play(route=IGNORE)
    post("requests/", REQUEST)
    world.work()
    assert (rows(get, "decisions")[0]["kind"], rows(get, "tickets")) == ("ignore", [])


@pytest.mark.slow
def test_reply_answers_the_question_and_both_conversations_get_the_result(world, get, post):
    ticket = world.run(ASK, ANSWER)
    replied = post(f"tickets/{ticket.id}/reply/", {"text": "The usual one."})
    assert (replied.status_code, replied.json()["admission"], replied.json()["state"]) == (201, "explicit", "owned")
    world.work()
    assert (world.ticket.outcome, len(world.calls("route"))) == ("completed", 1)
    assert world.said[-1].endswith("Here is the answer.")
    assert not any("The usual one" in str(write.json) for write in world.github.writes)


def test_reply_reaches_only_the_ticket_that_it_names(world, post):
    first = world.run(tool("unfollow", thread="#1", reason="It has moved on."), WAIT)
    world.write("@acme-agent something else", "evals")
    post(f"tickets/{first.id}/reply/", {"text": "stop"})
    assert [ticket.outcome for ticket in Ticket.objects.order_by("id")] == ["stopped", ""]


def test_worded_reply_gets_the_stop_check(world, post):
    world.play(stop_check=STOP)
    post(f"tickets/{world.accept().id}/reply/", {"text": "Never mind."})
    world.work("evals")
    assert world.ticket.outcome == "stopped"


def test_stop_is_final_and_can_be_repeated(world, post):
    ticket = world.accept()
    for _ in range(2):
        stopped = post(f"tickets/{ticket.id}/stop/").json()
        assert (stopped["outcome"], stopped["stage"], stopped["mandate"]["status"]) == ("stopped", None, "withdrawn")
    for action, words in [("retry", "has ended"), ("reply", "is withdrawn")]:
        declined = post(f"tickets/{ticket.id}/{action}/", {"text": "Go on."})
        assert (declined.status_code, words in declined.json()["detail"]) == (409, True)
    world.work()
    assert (world.worker_calls, Trigger.objects.count()) == ([], 1)


@pytest.mark.slow
def test_retry_lifts_a_block(world, post):
    ticket = world.run(BLOCKED, *FIX)
    assert post(f"tickets/{ticket.id}/retry/").json()["stage"] == "working/queued"
    world.work()
    assert (world.ticket.stage, len(world.said)) == ("person/review", 2)
    assert post(f"tickets/{ticket.id}/retry/").status_code == 409


def test_evaluating_again_uses_todays_policy_and_lends_no_strength(world, post):
    world.request(by=world.mallory)
    again = f"triggers/{Trigger.objects.get().id}/evaluate/"
    assert post(again).json()["admission"] == "refused"
    world.work()
    assert not world.model.calls
    configure('policy.sources.widgets.allowed = ["mallory"]')
    assert post(again).json()["admission"] == "explicit"
    world.work("evals")
    assert (post(again).status_code, Ticket.objects.count()) == (409, 1)


def test_request_that_could_not_start_can_be_dismissed(world, get, post):
    configure("execution.daily_tokens = 1")
    world.request()
    world.work()
    [need] = rows(get, "attention")
    assert post(f"triggers/{need['trigger']}/dismiss/").status_code == 200
    assert (rows(get, "attention"), rows(get, "decisions")[0]["reasons"]) == ([], ["dismissed"])


def test_withheld_message_is_listed_and_released_once(world, get, post):
    world.play(say("Nothing."))
    world.accept()
    world.issue.comment(world.mallory, "It is the second spelling.")
    withheld = rows(get, "triggers")[0]
    release = f"triggers/{withheld['id']}/release/"
    assert (withheld["state"], post(release).json()["state"], post(release).status_code) == ("withheld", "owned", 409)


def test_failed_delivery_is_kept_until_a_replay_understands_it(world, client, get, post):
    delivery = world.repository.open_issue(world.alice, "Typo").add_comment(world.alice, "@acme-agent fix it").delivery
    signature = {"X-Hub-Signature-256": sign(world.github.webhook_secret, b'{"action": "created"}')}
    client.post(
        "/webhooks/github/main/", '{"action": "created"}', "application/json", headers=delivery.headers | signature
    )
    replay = f"deliveries/{rows(get, 'deliveries')[0]['id']}/replay/"
    assert post(replay).json()["outcome"] == "failed"
    Delivery.objects.filter(payload__isnull=False).update(payload=delivery.body)
    assert (post(replay).json()["outcome"], post(replay).status_code) == ("stored", 409)
    assert Trigger.objects.get().text == "@acme-agent fix it"


def test_pause_and_resume(world, post):
    assert post("pause/").json() == post("pause/").json() == {"paused": True}
    post("requests/", REQUEST)
    world.work()
    assert not world.model.calls
    assert post("resume/").json() == {"paused": False}
    world.work("evals")
    assert Ticket.objects.count() == 1


def test_bad_request_names_its_cause_and_stores_nothing(world, post):
    for body, cause in [
        ({"text": "Fix it"}, '"source":["This field is required'),
        (REQUEST | {"source": "operator"}, "switched on: widgets"),
        (REQUEST | {"text": " \r\n"}, "may not be blank"),
        (REQUEST | {"text": ["Fix it"]}, "Not a valid string"),
        ("[]", "Expected a dictionary"),
        ("{not json", "JSON parse error"),
    ]:
        refused = post("requests/", body)
        assert (refused.status_code, cause in refused.text) == (400, True), refused.text
    assert not Trigger.objects.exists()


def test_unstorable_characters_in_a_request_are_replaced(world, post):
    assert post("requests/", REQUEST | {"text": "a\0b\ud800"}).json()["text"] == "a\ufffdb\ufffd"


@pytest.mark.parametrize("number", ["7", "x", "9" * 30])
def test_action_on_what_does_not_exist_is_not_found(post, number):
    assert {post(f"{path}/").status_code for path in [f"tickets/{number}/stop", f"triggers/{number}/evaluate"]} == {404}


def test_no_action_works_without_a_token(admin_client):
    paths = ["requests", "pause", "resume", "tickets/1/stop", "tickets/1/reply", "triggers/1/evaluate"]
    assert {admin_client.post(f"/api/v1/{path}/").status_code for path in paths} == {401}


def test_body_that_is_nested_too_deeply_is_refused(world, post):
    assert post("requests/", "[" * 200_000).json() == {"detail": "The JSON is nested too deeply."}
