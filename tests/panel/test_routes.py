"""Every route that the resolver knows, as each kind of visitor. A new route is closed unless it is listed here."""

import re
from itertools import product

import pytest
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve
from django.urls.exceptions import Resolver404
from django.utils.regex_helper import normalize

from panel.accounts import create_token
from panel.roles import Role
from superagent.core.threads.models import Thread
from tests.support.panel import assessments, factories
from tests.support.world import configure

OPEN = re.compile(r"/(webhooks/.*|setup/.*|sign-in/.*|language/|healthz|readyz)")
BY_TOKEN = re.compile(r"/(api/.*|metrics/?)")
FOR_ADMINS = re.compile(r"/((admin|connect)/.*|triggers/\d+/allow-sender/)")
FOR_VIEWERS = re.compile(r"/(sign-out|password|tickets/\d+/preview)/")
METHODS = ["GET", "POST", "DELETE"]
WORDS = {"kind": ["github"], "name": ["widgets", "main"], "account": ["main"], "source": ["widgets"]}


def paths(patterns, prefix=""):
    """Each route, with numbers and names that are those of the fixture's rows."""
    for pattern in patterns:
        regex = prefix + pattern.pattern.regex.pattern.removeprefix("^")
        if isinstance(pattern, URLResolver):
            yield from paths(pattern.url_patterns, regex)
            continue
        template, names = normalize(regex)[0]
        guesses = product(*(WORDS.get(name, ["1"]) for name in names))
        filled = ["/" + template % dict(zip(names, values, strict=True)) for values in guesses]
        found = [path for path in filled if view_at(path) is pattern.callback]
        assert found, f"add a value to WORDS that fits {regex}"
        yield from found


def view_at(path):
    try:
        return resolve(path).func
    except Resolver404:
        return None


@pytest.fixture
def routes(db, redis_server):
    factories.install()
    configure('prompts.delivery = "Run the tests."')
    factories.TicketFactory(id=1, thread__id=1, mandate__trigger__id=1)
    assessments.trial({assessments.assessment(id=1, thread=Thread.objects.get()): "ignore"}, id=1)
    found = list(paths(get_resolver().url_patterns))
    assert {"/", "/admin/policy/", "/api/v1/tickets/1/stop/", "/webhooks/github/main"} <= set(found)
    return found


def walk(routes, role, methods=METHODS, **options):
    """The answers, each from the same state."""
    client, headers = Client(**options), {}
    if role:
        client.force_login(User.objects.create(username="someone", password="unhashed", **role.flags))
        headers = {"Authorization": f"Bearer {create_token('script', min(role, Role.OPERATOR))}"}
    cookies = {name: cookie.value for name, cookie in client.cookies.items()}
    for path, method in product(routes, methods):
        client.cookies.load(cookies)
        with transaction.atomic():
            answer = client.generic(method, path, headers=headers if BY_TOKEN.fullmatch(path) else {})
            transaction.set_rollback(True)
        assert answer.status_code < 500 or path == "/readyz", (method, path)
        yield method, path, answer


def wants_a_sign_in(answer):
    return answer.status_code == 401 or answer.get("Location", "").startswith("/sign-in/?next=")


def test_anonymous_reaches_only_what_is_open(routes):
    for method, path, answer in walk(routes, None):
        assert wants_a_sign_in(answer) or OPEN.fullmatch(path), (method, path)


@pytest.mark.slow
@pytest.mark.parametrize(
    "role", [Role.VIEWER, Role.OPERATOR, pytest.param(Role.ADMIN, marks=pytest.mark.slow)], ids=lambda role: role.name
)
def test_role_is_forbidden_exactly_what_is_above_it(routes, role):
    for method, path, answer in walk([path for path in routes if not OPEN.fullmatch(path)], role):
        usual = Role.VIEWER if method == "GET" or FOR_VIEWERS.fullmatch(path) else Role.OPERATOR
        needed = Role.ADMIN if FOR_ADMINS.fullmatch(path) else usual
        assert not wants_a_sign_in(answer), (method, path)
        assert answer.status_code == 405 or (answer.status_code == 403) == (role < needed), (method, path)
        policy = answer["Content-Security-Policy"]
        assert ("default-src 'none'" in policy, "unsafe" in policy) == (True, False), path


@pytest.mark.slow
def test_session_changes_nothing_without_the_csrf_token(routes):
    pages = [path for path in routes if not BY_TOKEN.fullmatch(path) and not path.startswith("/webhooks/")]
    for _method, path, answer in walk(pages, Role.ADMIN, ["POST"], enforce_csrf_checks=True):
        assert answer.status_code == 403 or path in {"/healthz", "/readyz"}, path


def test_token_opens_no_page_and_session_opens_no_api(routes, client):
    script = Client(headers={"Authorization": f"Bearer {create_token('script')}"})
    client.force_login(User.objects.create(username="ada", password="unhashed", **Role.ADMIN.flags))
    for path in routes:
        assert OPEN.fullmatch(path) or wants_a_sign_in((client if BY_TOKEN.fullmatch(path) else script).get(path)), path
