"""Webhooks captured from the real GitHub."""

import json
from collections import Counter

import pytest

from superagent.core.threads.models import Delivery, Trigger
from tests.support.world import configure

SOURCE = """
[sources.captured-{number}]
kind = "github"
account = "main"
repository = "{repository}"
receive_all = ["issues", "pulls", "comments", "ci"]
label = "Bug"
"""


@pytest.mark.slow
def test_every_captured_payload_is_taken_and_none_fails_translation(post, github_payloads):
    files = sorted(github_payloads.glob("*/*.json"))
    repositories = {json.loads(file.read_bytes()).get("repository", {}).get("full_name", "").lower() for file in files}
    for number, repository in enumerate(sorted(repositories - {""})):
        configure(SOURCE.format(number=number, repository=repository))

    statuses = {file: post(file.read_bytes(), file.parent.name).status_code for file in files}

    assert statuses == dict.fromkeys(files, 200)
    outcomes = Counter(Delivery.objects.values_list("outcome", flat=True))
    assert (outcomes.total(), outcomes["failed"]) == (len(files), 0)
    assert set(Trigger.objects.values_list("scope", flat=True)) == {"issues", "pulls", "comments"}
    assert set(Trigger.objects.filter(key__contains=":labelled:").values_list("scope", flat=True)) == {
        "issues",
        "pulls",
    }
