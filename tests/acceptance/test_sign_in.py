"""Signing in with GitHub at a real server, whose worker role looks the login up, and again after a restore."""

import re

import pytest
import requests

from tests.support.panel.sign_in import github_table, hub

__all__ = ["hub"]


@pytest.mark.slow
def test_named_login_is_bound_at_once_and_outlasts_a_new_key_and_a_restore(stack, hub, tmp_path):
    def page_of(user):
        hub.visitor = user
        with requests.Session() as browser:
            return browser.get(f"{stack.url}/sign-in/github/").text

    alice = hub.user("alice")
    stack.configure(github_table(hub) + 'people = ["alice"]')
    stack.start()
    link = re.search(r"http://\S+/setup/\w+/", stack.log.read_text())[0]
    stack.http.get(link)
    account = {"username": "ada", "password1": "correct horse", "password2": "correct horse"}
    stack.http.post(link, account | {"csrfmiddlewaretoken": stack.http.cookies["csrftoken"]})
    provider = f"{stack.url}/admin/sign-in/providers/github/"
    stack.until("the look-up", lambda: f"id:{alice.id}" in stack.http.get(provider).text)
    assert "alice (github)" in page_of(alice)

    stack.stop()
    stack.run("backup", backup := str(tmp_path / "backup.gz"))
    stack.run("key", "rotate")
    stack.run("restore", "--replace", backup)
    stack.start()

    hub.rename(alice, "alice-2")
    assert "has no access here" in page_of(hub.user("alice"))
    assert "alice (github)" in page_of(alice)
