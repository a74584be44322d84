"""Secrets that were forgotten with a lost key are entered again in the admin."""

import pytest

from superagent.config import store
from superagent.ops.keys.resealing import reseal
from tests.support.panel.forms import save
from tests.support.world import configure

ACCOUNT = "/admin/sources/accounts/github/main/"


@pytest.fixture
def lost(installed, settings):
    configure('github.main.merge_token = "a-merge-token"')
    return set(reseal(old="another key", new=settings.SECRET_KEY))


def test_lost_secrets_stay_missing_until_they_are_typed_or_removed(lost, admin):
    assert save(admin, ACCOUNT, {"github.main.poll_seconds": "5"}).status_code == 302
    assert set(store.current().lost_secrets) == lost
    save(admin, ACCOUNT, {"github.main.token": "a-new-token", "github.main.merge_token:remove": "on"})
    assert lost - set(store.current().lost_secrets) == {"github.main.token", "github.main.merge_token"}
    assert store.current().secrets_by_key["github.main.token"] == "a-new-token"


def test_overview_names_each_missing_secret(lost, admin):
    page = admin.get("/").text
    assert [key for key in lost if f"The secret {key} was lost" not in page] == []
