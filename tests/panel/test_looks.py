"""Every page, light, dark, on a phone and in Chinese. With SCREENSHOTS set to a directory, each is also saved there."""

import os
from pathlib import Path

import pytest

from panel.sign_in.admission import admit
from panel.sign_in.visitor import Visitor
from superagent.ops.setup import first_run
from superagent.work import pause, readiness
from superagent.work.queues import Queue
from tests.support.panel import assessments, factories, rehearsals, sample
from tests.support.panel.browser import aside, assert_accessible, open_page
from tests.support.panel.sign_in import openid_table
from tests.support.world import configure

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

LOOKS = {
    "light": {"viewport": {"width": 1180, "height": 700}},
    "dark": {"viewport": {"width": 1180, "height": 700}, "color_scheme": "dark"},
    "narrow": {"viewport": {"width": 360, "height": 700}},
    "chinese": {"viewport": {"width": 1180, "height": 700}, "locale": "zh-CN"},
    "chinese-narrow": {"viewport": {"width": 360, "height": 700}, "locale": "zh-CN"},
}
LISTS = {
    "overview": "/",
    "tickets": "/tickets/",
    "threads": "/threads/",
    "decisions": "/decisions/",
    "sources": "/sources/",
    "source": "/sources/widgets/",
    "request": "/requests/",
}
QUALITY = {"review": "/decisions/review/", "value": "/tickets/value/", "rehearsals": "/tickets/rehearsals/"}


@pytest.fixture
def visit(transactional_db, live_server, redis_server, admin_user):
    def visit(look, pages):
        first_run.end(by="admin")
        with open_page(live_server.url, admin_user, **LOOKS[look]) as page:
            for name, path in pages.items():
                for queue in Queue:
                    aside(readiness.record_pulse, queue)
                assert page.goto(path).ok, path
                if directory := os.environ.get("SCREENSHOTS"):
                    page.screenshot(path=Path(directory) / f"{name}-{look}.png", full_page=True)
                assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{path} scrolls sideways"
                assert_accessible(page)

    return visit


@pytest.mark.parametrize("look", LOOKS)
def test_full_pages_fit_and_are_accessible(visit, look):
    rows = sample.fill()
    ticket = f"/tickets/{rows.ticket.id}/"
    details = {
        "ticket": ticket,
        "transcript": f"{ticket}transcript/",
        "changes": f"{ticket}changes/",
        "preview": f"{ticket}preview/",
        "blocked": f"/tickets/{rows.blocked.id}/",
        "thread": f"/threads/{rows.refused.thread_id}/",
        "why": "/search/?q=%23211",
        "words": "/search/?q=export",
    }
    visit(look, LISTS | details)


@pytest.mark.parametrize("look", LOOKS)
def test_pages_on_quality_fit_and_are_accessible(visit, look):
    sample.fill()
    visit(look, assessments.fill())


@pytest.mark.parametrize("look", ["light", "dark", "chinese-narrow"])
def test_pages_of_rehearsals_fit_and_are_accessible(visit, look):
    factories.install()
    visit(look, rehearsals.fill().pages)


@pytest.mark.parametrize("look", ["chinese", "chinese-narrow"])
def test_admin_pages_fit_and_are_accessible(visit, look, admin_user):
    sample.fill()
    configure(openid_table("https://id.example") + 'people = ["kim@example.com", "lee@example.com"]\ngroups = ["Web"]')
    kim = admit(
        "company", "https://id.example", Visitor("00u" + "7f" * 20, "kim", "kim@example.com", frozenset(["Web"]))
    )
    names = ["policy", "policy/history", "prompts", "sources", "sources/widgets", "sources/accounts/github/main"]
    names += ["sources/new/feishu", "models", "execution", "people", f"people/{admin_user.pk}", "tokens", "audit"]
    names += ["sign-in", "sign-in/new/github", "sign-in/providers/company", f"people/{kim.pk}"]
    pages = {f"admin-{name.replace('/', '-')}": f"/admin/{name}/" for name in [*names, "registries", "first-run"]}
    visit(look, pages | {"connect": "/connect/github/", "password": "/password/", "sign-in": "/sign-in/"})


@pytest.mark.parametrize("look", ["light", "chinese"])
def test_empty_pages_fit_and_are_accessible(visit, look):
    factories.install()
    others = {"search": "/search/", "why": "/search/?q=12", "words": "/search/?q=nothing+at+all"}
    visit(look, {f"empty-{name}": path for name, path in (LISTS | QUALITY | others).items()})


@pytest.mark.parametrize("look", ["light", "narrow", "chinese", "chinese-narrow"])
def test_troubled_pages_fit_and_are_accessible(visit, look):
    factories.install()
    long = "Unbroken" * 30
    ticket = factories.TicketFactory(title=long, stage="person/blocked", at_cap=True, thread__name=long, micro_usd=5e6)
    factories.ReportFactory(ticket=ticket, status="blocked", summary=f"|{long}|b|\n|-|-|\n|c|d|", detail=long)
    factories.EffectFactory(state="failed", error="GitHub answered 403: the issue is locked.")
    late = factories.TriggerFactory(candidate__state="unavailable", actor_name=long)
    factories.DecisionFactory(
        thread=late.thread,
        about=[late],
        kind="unavailable",
        reasons=["eval_failed"],
        explanation="The model timed out.",
    )
    factories.DeliveryFactory(outcome="failed", reason="issue.number: Field required", payload=b"{}")
    pause.pause(by="bo")
    page = f"/tickets/{ticket.id}/"
    pages = {"overview": "/", "sources": "/sources/", "thread": f"/threads/{late.thread_id}/", "ticket": page}
    pages |= {"transcript": f"{page}transcript/", "changes": f"{page}changes/"}
    visit(look, {f"troubled-{name}": path for name, path in pages.items()})
