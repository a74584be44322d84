import json

import pytest

from superagent.demo.configuration import github_tables
from superagent.demo.standins.github import sign
from tests.world import configure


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
def mention(github):
    """The payload of alice's request."""
    alice = github.user("alice")
    issue = github.create_repository("acme/widgets", {}).open_issue(alice, "Typo")
    return issue.comment(alice, "@acme-agent please fix this").delivery.payload
