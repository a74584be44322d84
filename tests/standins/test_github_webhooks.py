from datetime import UTC, datetime

import pytest

from superagent.demo.standins.exchange import Response
from superagent.demo.standins.github import sign
from superagent.demo.standins.server import StandIn


class Receiver(StandIn):
    def respond(self, request):
        return Response(202, b"stored")

    def word(self, request, refusal):
        return Response(refusal.status)


@pytest.fixture
def receiver(github):
    with Receiver() as receiver:
        github.webhook_url = f"{receiver.url}/hook/"
        yield receiver


def test_signature_matches_githubs_test_vector():
    digest = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert sign("It's a Secret to Everybody", b"Hello, World!") == f"sha256={digest}"


def test_persons_action_is_delivered_signed_and_past_any_proxy(github, receiver, repo, alice, monkeypatch):
    with Receiver() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        issue = repo.open_issue(alice, "错字", "")
    (request,) = receiver.requests
    assert request.headers["X-Hub-Signature-256"] == sign(github.webhook_secret, request.body)
    assert (request.headers["X-GitHub-Event"], request.json["issue"]["body"]) == ("issues", None)
    assert (issue.delivery.status, issue.delivery.answer) == (202, "stored")


def test_missed_delivery_is_sent_again_only_on_request(github, receiver, repo, alice):
    receiver.drop("POST", "/hook/")
    delivery = repo.open_issue(alice, "Typo", "").delivery
    assert delivery.status is None
    assert github.redeliver(delivery) == 202
    assert [each.headers["X-GitHub-Delivery"] for each in receiver.requests] == [delivery.guid] * 2


def test_agents_comment_comes_back_without_holding_up_the_write(github, api, issue, receiver):
    receiver.stall("POST", "/hook/", 60)
    api.get_issue(1).create_comment("On it")
    assert issue.comments[0].delivery.status is None
    receiver.clear_faults()
    github.flush()
    assert [each.json["sender"]["id"] for each in receiver.requests] == [github.agent.id]


def test_comment_on_a_pull_is_an_issue_comment(github, repo, alice):
    repo.commit("fix", {"a": "1"})
    pull = repo.open_pull(alice, "Fix", "", head="fix")
    delivery = pull.comment(github.user("ci[bot]"), "Passed").delivery
    assert (delivery.event, delivery.status, delivery.payload["sender"]["type"]) == ("issue_comment", None, "Bot")
    assert delivery.payload["issue"]["pull_request"]["html_url"] == pull.html_url


def test_edit_carries_the_former_text_and_its_own_time(github, issue, alice):
    comment = issue.comment(alice, "Before", at=datetime(2020, 1, 1, tzinfo=UTC))
    [edited] = comment.edit(github.user("bob"), "After", at=datetime(2020, 1, 2, tzinfo=UTC))
    shape = edited.payload["comment"]
    assert (edited.payload["changes"], edited.payload["sender"]["login"]) == ({"body": {"from": "Before"}}, "bob")
    assert (shape["created_at"], shape["updated_at"]) == ("2020-01-01T00:00:00Z", "2020-01-02T00:00:00Z")
    [retitled] = issue.edit(alice, title="Typos")
    assert (retitled.event, retitled.payload["changes"]) == ("issues", {"title": {"from": "Typo"}})


def test_label_and_assignee_are_announced_once(github, receiver, repo, alice):
    issue = repo.open_issue(alice, "Typo", labels=["bug"])
    github.deliver(issue.label(alice, "bug") + issue.assign(alice, github.agent))
    opened, labelled, assigned = (request.json for request in receiver.requests)
    assert opened["issue"]["labels"] == [labelled["label"]]
    assert assigned["issue"]["assignees"] == [assigned["assignee"]]
