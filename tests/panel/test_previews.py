"""Previews: a worker's application in a real sandbox, and in a real browser beside the panel."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured
from django.test import Client
from django.utils import timezone
from playwright.sync_api import expect

from executor.environment.toolchains import browser
from executor.evidence.previews import schedule
from executor.models import Preview
from superagent import machine_settings
from superagent.core import operator_actions
from superagent.work.models import Work
from superagent.work.pause import is_paused
from superagent.work.queues import Queue
from superagent.work.run import drain
from tests.support.executor.evidence import publish
from tests.support.model_scripts import COMMIT, READY
from tests.support.panel.browser import aside, open_page
from tests.support.waiting import until
from tests.support.world import configure, in_thread

APPLICATION = """
import json
from http.server import BaseHTTPRequestHandler, HTTPServer

class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        seen = json.dumps({"path": self.path, "headers": dict(self.headers), "body": body})
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Set-Cookie", "cart=3; Domain=example.com; Path=/")
        self.send_header("Set-Cookie", "superagent_preview=mine")
        self.send_header("X-Accel-Redirect", "/internal")
        self.send_header("Location", "http://localhost:8123/next")
        self.end_headers()
        self.wfile.write(f"<h1>{open('greet.sh').read()}</h1><pre>{seen}</pre>".encode())
    do_POST = do_GET

HTTPServer(("localhost", 8123), Handler).serve_forever()
"""
# What a page can try with the panel's address. It returns what each attempt got.
ATTEMPTS = """async panel => {
    const tried = (url, more) => fetch(url, {credentials: "include", ...more}).then(r => r.text(), () => "refused");
    const frame = Object.assign(document.createElement("iframe"), {src: panel});
    await new Promise(loaded => { frame.onload = loaded; document.body.append(frame); });
    return {
        cookies: document.cookie,
        opener: window.opener,
        framed: frame.contentDocument,
        read: await tried(panel + "/tickets/"),
        acted: await tried(panel + "/pause/", {method: "POST", mode: "no-cors"}),
        worker: await navigator.serviceWorker.register("/worker.js").then(() => "installed", () => "refused"),
    };
}"""


@pytest.fixture
def ticket(world, monkeypatch):
    monkeypatch.setattr(browser, "NAMES", ())  # a preview needs none
    world.repository.commit("main", {"app.py": APPLICATION})
    return world.run(COMMIT, publish(screens={"command": "python3 app.py", "port": 8123, "pages": ["/shop"]}), READY)


@contextmanager
def serving(ticket):
    """Runs the preview that was asked for, as the executor would. Yields what ends with it."""

    def has_ended():
        drain(Queue.TURNS)
        return not schedule.is_under_way(ticket.id)

    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(in_thread, until, has_ended)
        finally:
            aside(Preview.objects.all().delete)


def seen_by_the_application(response):
    return json.loads(re.search(r"<pre>(.*)</pre>", response.text)[1])


@pytest.mark.slow
@pytest.mark.parametrize("panel_host", ["localhost", "panel.team.localhost"], ids=["default", "same site"])
def test_preview_opens_in_a_browser_and_can_neither_read_nor_act_on_the_panel(world, ticket, settings, panel_host):
    port = urlsplit(world.url).port
    panel, admin = f"http://{panel_host}:{port}", User.objects.create_superuser("ada")
    settings.ALLOWED_HOSTS = [panel_host]
    settings.PREVIEW_URL = None if panel_host == "localhost" else f"http://preview.team.localhost:{port}"
    refusals = ["CORS", "Failed to load", "frame-ancestors", "Refused to display", "bad HTTP response code"]
    with open_page(panel, admin, expected_errors=refusals) as page:
        page.goto(f"/tickets/{ticket.id}/")
        with page.context.expect_page() as opened:
            page.get_by_role("button", name="Open the preview").click()
        preview = opened.value
        expect(preview.get_by_role("status")).to_contain_text("is starting")
        with serving(ticket):
            expect(preview.locator("h1")).to_contain_text("Welcome to Widgets")
            assert urlsplit(address := preview.url).hostname != panel_host
            assert "Cookie" not in preview.locator("pre").inner_text()
            nothing = {"cookies": "cart=3", "opener": None, "framed": None, "acted": ""}
            assert preview.evaluate(ATTEMPTS, panel) == nothing | {"read": "refused", "worker": "refused"}
            assert not aside(is_paused)

            stranger = page.context.browser.new_page()
            assert (stranger.goto(address).status, "Widgets" in stranger.content()) == (403, False)
            stranger.goto(f"{panel}/tickets/{ticket.id}/preview/")
            assert "/sign-in/" in stranger.url


@pytest.mark.slow
def test_preview_holds_no_slot_follows_the_head_and_lasts_while_it_is_used_and_its_visitor_signed_in(
    world, ticket, settings, client
):
    settings.PREVIEW_URL, settings.ALLOWED_HOSTS = "http://*.previews.example.com", ["testserver", "localhost"]
    configure("execution.max_workers = 1")
    for slot in (0, 1):
        Work.objects.create(
            kind="turn", key=f"9{slot}", queue="turns", slot=slot, lease_until=timezone.now() + timedelta(hours=1)
        )
    client.force_login(User.objects.create_user("viewer"))
    host = f"preview-{ticket.id}.previews.example.com"
    visitor = Client(headers={"Host": host})
    client.post(page := f"/tickets/{ticket.id}/preview/")
    with serving(ticket) as served:
        entrance = until(lambda: client.get(page).headers["Refresh"].partition(host)[2])
        assert (visitor.get("/shop").status_code, visitor.get("/sign-in/").status_code) == (403, 403)
        assert visitor.get(entrance).headers["Location"] == "/shop"
        assert Client(headers={"Host": host}).get(entrance).status_code == 403
        first = visitor.get("/shop")
        assert ("X-Accel-Redirect" in first, first["Location"]) == (False, f"http://{host}/next")
        assert {name: each["domain"] for name, each in first.cookies.items()} == {"cart": ""}

        visitor.cookies["sessionid"] = client.cookies["sessionid"].value
        headers = {"Authorization": "Basic c3NvOnNzbw==", "Origin": f"http://{host}"}
        seen = seen_by_the_application(visitor.post("/buy?n=2", "a=b", "text/plain", headers=headers))
        assert (seen["path"], seen["body"], seen["headers"]["Cookie"]) == ("/buy?n=2", "a=b", "cart=3")
        assert (seen["headers"]["Origin"], "Authorization" in seen["headers"]) == ("http://localhost:8123", False)
        assert visitor.get("/", headers={"Origin": "http://preview-0.previews.example.com"}).status_code == 403
        assert visitor.get("/", headers={"Host": "preview-0.previews.example.com"}).status_code == 403

        Work.objects.filter(kind="turn").delete()
        world.repository.commit(ticket.branch, {"greet.sh": "Hello from Alice"}, author=world.alice)
        world.work("short")
        until(lambda: "Hello from Alice" in visitor.get("/shop").text)
        client.logout()
        assert visitor.get("/shop").status_code == 403
        Preview.objects.update(used_at=timezone.now() - timedelta(minutes=31))
        served.result()
    assert not Work.objects.filter(kind="preview").exists()


@pytest.mark.slow
def test_preview_ends_with_its_ticket_and_one_that_fails_says_why(world, ticket, admin_client):
    world.repository.commit(ticket.branch, {"app.py": "exit('No database <b>')"}, author=world.alice)
    world.work()
    admin_client.post(page := f"/tickets/{ticket.id}/preview/", headers={"Host": "localhost"})
    world.work()
    assert "No database &lt;b&gt;" in admin_client.get(page, headers={"Host": "localhost"}).text
    assert "SUPERAGENT_PREVIEW_URL" in admin_client.get(page).text

    world.repository.commit(ticket.branch, {"app.py": APPLICATION}, author=world.alice)
    world.work()
    schedule.ask_for(ticket)
    with serving(ticket) as served:
        until(lambda: schedule.is_serving(ticket.id))
        operator_actions.stop(ticket.id, by="ada")
        served.result()
    assert "There is no preview" in admin_client.get(page).text


def test_only_the_previews_that_were_used_last_run(world):
    tickets = [world.accept() for _ in range(schedule.MOST_RUNNING + 1)]
    for each in tickets:
        schedule.ask_for(each)
    assert schedule.wanted() == [each.id for each in tickets[:0:-1]]


@pytest.mark.parametrize(
    "url", ["previews.example.com", "https://example.com/previews", "https://Agent.example.com:8443"]
)
def test_address_that_is_no_host_of_its_own_is_refused(url, monkeypatch):
    monkeypatch.setenv("SUPERAGENT_URL", "https://agent.example.com")
    monkeypatch.setenv("SUPERAGENT_PREVIEW_URL", url)
    with pytest.raises(ImproperlyConfigured, match="SUPERAGENT_PREVIEW_URL"):
        machine_settings.preview_url()
