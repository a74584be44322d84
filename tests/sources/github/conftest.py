import json

import pytest

from superagent.demo.configuration import github_tables
from superagent.demo.standins.github import sign
from tests.support.world import configure


@pytest.fixture
def post(db, client, github):
    """Deliver a payload, or raw bytes, to the webhook."""
    configure(github_tables(github))

    def post(payload, event="issue_comment", *, path="/webhooks/github/main/", kind="application/json", **headers):
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        signed = {"X-GitHub-Event": event, "X-Hub-Signature-256": sign(github.webhook_secret, body)}
        return client.post(path, body, content_type=kind, headers=signed | headers)

    return post


@pytest.fixture
def hear(post):
    """Deliver the stand-in's events, and return their outcomes."""
    return lambda deliveries: [post(each.body, each.event).json()["outcome"] for each in deliveries]


@pytest.fixture
def merger(world):
    """The second account. It and bob can write."""
    merger = world.github.user("acme-merger")
    world.repository.collaborators |= dict.fromkeys([merger, world.github.user("bob")], "write")
    configure(f'github.main.merge_token = "{world.github.token_for(merger)}"')
    return merger


@pytest.fixture
def alice(github):
    return github.user("alice")


@pytest.fixture
def issue(github, alice):
    return github.create_repository("acme/widgets", {}).open_issue(alice, "Typo")


@pytest.fixture
def mention(issue, alice):
    """The payload of alice's request."""
    return issue.comment(alice, "@acme-agent please fix this").delivery.payload
