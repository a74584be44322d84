"""The API's lists. Their fields are a promise to people's scripts."""

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from knox.models import AuthToken

from panel.accounts import create_token, someone_has_an_account
from superagent.core.threads import aliases
from superagent.core.threads.models import Delivery
from tests.support.model_scripts import ASK, FIX
from tests.support.panel import factories

RESOURCES = ["deliveries", "triggers", "decisions", "tickets", "messages", "attention", "quality", "ledger"]


def newest(get, resource, *fields):
    row = get(f"{resource}/").json()["results"][0]
    return {field: row[field] for field in fields}


def test_request_can_be_followed_through_every_list(world, get):
    request = world.request()
    assert newest(get, "triggers", "admission") == {"admission": None}
    assert newest(get, "deliveries", "guid", "event", "outcome", "reason") == {
        "guid": request.delivery.guid,
        "event": "issue_comment",
        "outcome": "stored",
        "reason": "",
    }
    world.work()
    ticket = world.ticket
    expected = {
        "triggers": {
            "source": "widgets",
            "thread": "acme/widgets#1",
            "actor": "alice",
            "addressing": "mention",
            "text": request.body,
            "url": request.html_url,
            "admission": "explicit",
        },
        "decisions": {
            "thread": "acme/widgets#1",
            "kind": "accept",
            "would_accept": False,
            "reasons": ["explicit_request"],
            "ticket": ticket.id,
            "policy_version": 1,
        },
        "tickets": {
            "id": ticket.id,
            "name": f"fix-the-typo-{ticket.id}",
            "title": "Fix the typo",
            "thread": "acme/widgets#1",
            "state": "open",
            "stage": "person/review",
            "outcome": None,
            "question": None,
            "pull_request": world.repository.pulls[0].html_url,
            "mandate": {
                "strength": "explicit",
                "sender": "alice",
                "scope": "Only the typo.",
                "rules": [],
                "policy_version": 1,
                "status": "active",
                "repository": "acme/widgets",
            },
            "spend": {"usd": 0, "tokens": ticket.tokens, "steps": len(FIX)},
        },
        "messages": {"purpose": "result", "state": "sent", "url": world.issue.comments[-1].html_url},
        "attention": {"kind": "review", "ticket": ticket.id, "summary": "The typo is fixed."},
    }
    assert {resource: newest(get, resource, *fields) for resource, fields in expected.items()} == expected


def test_ticket_with_a_question_has_no_pull_request_yet(world, get):
    world.run(ASK)
    assert newest(get, "tickets", "question", "pull_request") == {
        "question": "Which one do you want?",
        "pull_request": None,
    }


@pytest.mark.parametrize("resource", [*RESOURCES, "schema"])
def test_nothing_is_shown_without_a_valid_token(client, get, resource):
    assert client.get(f"/api/v1/{resource}/").status_code == 401
    for wrong in ["Bearer wrong", "Bearer", "Bearer a b", "Bearer é", "Bearer \0"]:
        assert client.get(f"/api/v1/{resource}/", headers={"Authorization": wrong}).status_code == 401
    assert get(f"{resource}/").status_code == 200


def test_lists_are_newest_first_and_a_walk_sees_each_row_once(get):
    Delivery.objects.bulk_create(Delivery(guid=str(number), outcome="filtered") for number in range(250))
    first = get("deliveries/?limit=1000").json()
    Delivery.objects.create(guid="late", outcome="filtered")
    second = get(first["next"]).json()
    assert (len(first["results"]), second["next"]) == (200, None)
    assert [int(row["guid"]) for row in first["results"] + second["results"]] == list(range(249, -1, -1))


@pytest.mark.parametrize("query", ["limit=x", "limit=-1", "limit=0", "cursor=x", "cursor=cD14", "offset=" + "9" * 30])
@pytest.mark.parametrize("resource", ["tickets", "attention"])
def test_odd_query_is_no_server_error(get, resource, query):
    assert get(f"{resource}/?{query}").status_code in {200, 404}


def test_token_is_stored_hashed_and_is_no_persons_account(db):
    token = create_token("ci")
    assert token not in str(list(AuthToken.objects.values()))
    assert not someone_has_an_account()


def test_lists_cost_the_same_queries_whatever_their_length(get):
    def add_rows():
        """Of a sender whom a chat names only by id."""
        ticket = factories.TicketFactory(
            stage="person/blocked", mandate__trigger__actor_id="ou_1", mandate__trigger__actor_name="ou_1"
        )
        ticket.refused_hosts.create(host="example.test:443")
        factories.DecisionFactory(about=[ticket.mandate.trigger], ticket=ticket)
        factories.PullRequestFactory(ticket=ticket)
        factories.EffectFactory(ticket_id=ticket.id, trigger=ticket.mandate.trigger)
        factories.DeliveryFactory()

    def cost(resource):
        with CaptureQueriesContext(connection) as queries:
            assert get(f"{resource}/").status_code == 200
        return len(queries)

    factories.install()
    aliases.learn("widgets", {"ou_1": "Alice"})
    add_rows()
    assert (
        newest(get, "triggers", "actor")["actor"] == newest(get, "tickets", "mandate")["mandate"]["sender"] == "Alice"
    )
    few = {resource: cost(resource) for resource in RESOURCES}
    add_rows()
    assert {resource: cost(resource) for resource in RESOURCES} == few


def test_openapi_description_is_valid(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", f"--file={tmp_path}/schema.yaml")
    description = (tmp_path / "schema.yaml").read_text()
    assert all(f"/api/v1/{resource}/" in description for resource in RESOURCES)
