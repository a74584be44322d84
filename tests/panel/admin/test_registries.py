"""The page of the `[registries]` table."""

import pytest

from superagent.config import store
from tests.support.panel.forms import Form
from tests.support.world import configure

pytestmark = pytest.mark.usefixtures("installed")

PAGE = "/admin/registries/"


def test_stored_password_is_sent_to_no_new_address(admin):
    configure('registries.python = { url = "https://packages.invalid/simple/", password = "the-password" }')
    shown = admin.get(PAGE)
    assert "the-password" not in shown.text
    assert Form(shown).send().status_code == 302

    moved = {"registries.python.url": "https://elsewhere.invalid/"}
    assert "Type this secret again" in Form(admin.get(PAGE)).send(moved).text
    assert store.current().registries.python.url == "https://packages.invalid/simple/"
    assert Form(admin.get(PAGE)).send(moved | {"registries.python.password": "another-one"}).status_code == 302
    assert store.current().registries.python.url == "https://elsewhere.invalid/"


def test_registry_can_be_added_and_emptied_again(admin):
    assert Form(admin.get(PAGE)).send({"registries.npm.url": "https://packages.invalid/npm/"}).status_code == 302
    assert store.current().registries.npm.url == "https://packages.invalid/npm/"
    assert Form(admin.get(PAGE)).send({"registries.npm.url": ""}).status_code == 302
    assert store.current().registries.npm.url == ""
