"""The words of the audit record, and its filter."""

import html
import inspect
import re

import pytest
from django.urls import URLResolver, get_resolver

from panel.accounts import create_token
from panel.admin.record.actions import OTHER, label_of
from superagent.ops import audit
from tests.support.panel.factories import TicketFactory
from tests.support.world import configure


def routes(patterns, prefix=""):
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, f"{prefix}{each.pattern}")
        else:
            yield f"{prefix}{each.pattern}", each


def takes_a_post(view):
    if api := getattr(view, "cls", None):
        return "post" in view.actions if getattr(view, "actions", None) else hasattr(api, "post")
    while inspect.isfunction(view):
        if methods := inspect.getclosurevars(view).nonlocals.get("request_method_list"):
            return "POST" in methods
        view = getattr(view, "__wrapped__", None)
    return True


def shown(admin, words="", language="en"):
    page = admin.get("/admin/audit/", {"q": words}, headers={"Accept-Language": language}).text
    rows = re.findall(r'<li class="row top">(.*?)</div>', page, re.DOTALL)
    return [" ".join(html.unescape(re.sub("<.*?>", "", row)).split()) for row in rows]


def test_every_route_that_takes_a_post_has_a_label():
    unrecorded = re.compile(r"webhooks/|setup/|language/|admin/setting/|\^(health|ready)z")
    posted = [
        route.name or path.rstrip("/").rpartition("/")[2]
        for path, route in routes(get_resolver().url_patterns)
        if takes_a_post(route.callback) and not unrecorded.match(path)
    ]
    assert {"reply", "ticket-stop", "policy", "pause"} <= set(posted)
    assert [name for name in posted if label_of(name) is OTHER] == []


@pytest.fixture
def ticket(admin, installed, redis_server):
    ticket = TicketFactory(title="Fix the typo")
    admin.post(f"/tickets/{ticket.id}/stop/")
    create_token("ci", by="Émile")
    configure('execution.max_workers = 5\npolicy.sources.widgets.bots = ["renovate"]')
    audit.record("bob", "person", "/admin/people/1/", audit.Outcome.FORBIDDEN)
    audit.record("ada", "set-role", "bob: as configured")
    return ticket


def test_entries_read_as_a_person_would_say_them(admin, ticket):
    role, forbidden, configured, token, stop = shown(admin)[:5]
    assert role == "ada · Set a role bob · As the provider's settings say"
    assert forbidden == "bob · Change a person's access Forbidden"
    assert configured.endswith("Execution › Workers at once Policy › Sources › widgets › Bots")
    assert token == "Émile · Create a token API token “ci”"
    assert stop == f"ada · Stop Ticket {ticket.id} · Fix the typo"


def test_filter_finds_the_words_of_the_page_in_either_language(admin, ticket):
    for words in ("SIGN IN", "登录", "ada · Sign in"):
        assert shown(admin, words) == ["ada · Sign in"]
    assert shown(admin, "Sign in", "zh") == ["ada · 登录"]
    for words in (
        f"工单 {ticket.id}",
        "fix the TYPO",
        "éMILE",
        "forbidden",
        "workers at once",
        "execution.max_workers",
    ):
        assert len(shown(admin, words)) == 1, words
