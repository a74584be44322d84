"""The sentences that version 1 stored stay readable, and those that code asks about become codes."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from superagent.core.threads.models import Delivery

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]

CLAUSES = {
    "": [],
    "the message does not address the agent": [{"code": "not_addressed"}],
    "the Source my_100%-仓库 is switched off": [{"code": "source_off", "source": "my_100%-仓库"}],
    'the chat oc_1 is not among the Source\'s chats, and other_chats is "ignore"': [
        {"code": "other_chat", "chat": "oc_1"}
    ],
}
WORDS = ['issue.title: "仓库" \\ is\nmissing', "null", "42", "the Source is switched off", '[{"code": "own_act"}]']


def test_old_reasons_read_as_before_and_known_ones_have_their_codes():
    before, today = [("threads", "0001_initial")], MigrationExecutor(connection).loader.graph.leaf_nodes()
    old = MigrationExecutor(connection).migrate(before).apps.get_model("threads.Delivery")
    try:
        old.objects.bulk_create(old(kind="github", outcome="filtered", reason=each) for each in [*CLAUSES, *WORDS])
    finally:
        MigrationExecutor(connection).migrate(today)
    found = {str(each.reason): each.reason.clauses for each in Delivery.objects.all()}
    assert found == CLAUSES | {each: [each] for each in WORDS}
