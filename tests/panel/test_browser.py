"""The panel in a real browser."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from panel.accounts import setup_path
from superagent.demo.standins.model import tool
from tests.scripts import COMMIT, PUBLISH
from tests.world import in_thread

PASSWORD = "correct horse battery"
MARKUP = "<img src=x onerror=alert(1)>"
OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost"]


@contextmanager
def open_page():
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not on PATH"
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=OFFLINE) as browser:
        yield browser.new_page()


def test_first_person_signs_up_and_sees_the_ticket_that_awaits_review_arrive(world):
    link = world.url + setup_path()
    with open_page() as page:
        page.goto(link)
        page.get_by_label("Username").fill("alice")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password confirmation").fill(PASSWORD)
        page.get_by_role("button", name="Create account").click()
        page.get_by_role("button", name="Sign out").click()
        page.get_by_label("Username").fill("alice")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        expect(page.get_by_text("Nothing needs you.")).to_be_visible(timeout=30_000)

        # Django refuses the database to a thread that runs Playwright's event loop.
        with ThreadPoolExecutor() as pool:
            pool.submit(in_thread, world.run, COMMIT, PUBLISH, tool("report", status="ready", summary=MARKUP)).result()

        row = page.get_by_role("listitem").filter(has_text="Fix the typo")
        expect(row).to_contain_text("Awaiting review", timeout=30_000)
        expect(row).to_contain_text(MARKUP)
        review = row.get_by_role("link", name="Review the pull request")
        expect(review).to_have_attribute("href", world.repository.pulls[0].html_url)
