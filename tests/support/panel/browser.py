"""These functions open and check pages in Debian's Chromium, for the tests that need a real browser."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from tests.support.world import in_thread

OFFLINE = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.1",
]
PATIENCE_MS = 30_000


@contextmanager
def open_page(url, user=None, *, expected_errors=(), **options):
    """A page of the server at `url`, signed in as the user. A console error or an uncaught one fails the test."""
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not on PATH"
    cookies = [{"name": settings.SESSION_COOKIE_NAME, "value": _session_of(user), "url": url}] if user else []
    errors = []
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=OFFLINE) as browser:
        context = browser.new_context(base_url=url, **options)
        context.add_cookies(cookies)
        page = context.new_page()
        page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: errors.append(str(error)))
        yield page
    assert not [error for error in errors if not any(each in error for each in expected_errors)], errors


def assert_accessible(page):
    """axe-core finds nothing serious or critical on the page as it is now."""
    violations = Axe().run(page).response["violations"]
    serious = [each for each in violations if each["impact"] in {"serious", "critical"}]
    assert not serious, (page.url, [(each["id"], [node["html"] for node in each["nodes"]]) for each in serious])


def aside(function, *arguments):
    """Django refuses the database to a thread that runs Playwright's event loop."""
    with ThreadPoolExecutor() as pool:
        return pool.submit(in_thread, function, *arguments).result()


def _session_of(user):
    client = Client()
    client.force_login(user)
    return client.cookies[settings.SESSION_COOKIE_NAME].value
