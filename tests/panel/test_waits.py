"""Every wait has its reason on the pages, and no page gives a hint that is untrue there."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone
from playwright.sync_api import expect

from executor.models import RefusedHost
from superagent.config.causes import Cause
from superagent.core.causes import WorkCause
from superagent.core.ports.model_outage import OutageCause
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.speech import wording
from superagent.ops.health.reply_hints import without_reply_hint
from superagent.work import pause, readiness
from superagent.work.models import Work
from superagent.work.queues import Queue
from tests.support.panel import factories as make
from tests.support.panel.browser import aside, assert_accessible, open_page
from tests.support.world import configure

NO_CREDIT = Cause(OutageCause.NO_CREDIT(), OutageCause.TOP_UP())
AT_CAP = WorkCause.DAILY_CAP(setting="daily_usd", cap="$50")


@pytest.fixture(autouse=True)
def _installed(transactional_db, redis_server):
    make.install()


def with_turn(stage="working/queued", *, steps=1, **work):
    ticket = make.TicketFactory(stage=stage, steps=steps)
    Work.objects.create(kind="turn", key=ticket.id, queue="turns", failures=int("error" in work), **work)
    return ticket


def stuck(summary, status="blocked", **fields):
    ticket = make.TicketFactory(stage=f"person/{status}", steps=1, **fields)
    make.ReportFactory(ticket=ticket, status=status, summary=summary, by_host=True)
    return ticket


def test_ticket_says_what_it_waits_for_on_its_page_in_lists_and_in_the_api(admin_client, get):
    configure("execution.max_workers = 2")
    running = {"lease_until": timezone.now() + timedelta(minutes=1)}
    unsent = make.TicketFactory(stage="idle")
    make.EffectFactory(ticket_id=unsent.id, state="pending", error="GitHub says no.")
    waits = [
        (with_turn(error=NO_CREDIT), "model", "out of credit"),
        (with_turn(error=AT_CAP), "daily_cap", "spending cap is reached."),
        (with_turn(error="The rate limit is spent."), "retry", "The rate limit is spent."),
        (with_turn("working", steps=0, slot=0, **running), "set_up", "set-up of its repository"),
        (with_turn("idle", slot=1, **running), "commands", "its commands to end"),
        (with_turn(error=AT_CAP, scheduled_at=timezone.now() - timedelta(days=1)), "slot", "a free slot"),
        (unsent, "sending", "GitHub says no."),
    ]
    for ticket, kind, words in waits:
        for queue in Queue:
            readiness.record_pulse(queue)
        told = get(f"tickets/{ticket.id}/").json()["waits_for"]
        assert (told["kind"], words in told["text"]) == (kind, True)
        assert words in admin_client.get(f"/tickets/{ticket.id}/").text.partition('id="wait"')[2]
    listed = admin_client.get("/tickets/").text
    assert [words for _, _, words in waits if words not in listed] == []
    assert "a free slot" in admin_client.get("/").text
    assert get(f"tickets/{stuck('No.').id}/").json()["waits_for"] is None


def test_pause_is_on_every_page_and_refresh_with_resume_for_those_who_may(admin_client, client, get, post):
    ticket = with_turn()
    assert "no executor is running" in get(f"tickets/{ticket.id}/").json()["waits_for"]["text"]
    post("pause/")
    assert get(f"tickets/{ticket.id}/").json()["waits_for"]["kind"] == "pause"
    live = ["/", f"/tickets/{ticket.id}/", f"/threads/{ticket.thread_id}/"]
    pages = [admin_client.get(path) for path in [*live, "/tickets/", "/requests/", "/admin/execution/"]]
    for page in [*pages, *(admin_client.get(path, headers={"HX-Request": "true"}) for path in live)]:
        assert (page.text.count("Work is paused, by"), page.text.count('action="/resume/"')) == (1, 1)
    assert "paused" not in client.get("/", follow=True).text
    client.force_login(User.objects.create_user("vera"))
    page = client.get(live[1]).text
    assert ("Work is paused, by" in page, "/resume/" in page) == (True, False)


@pytest.mark.parametrize("way", ["button", "api", "configuration"])
def test_allowed_host_lets_all_its_repositorys_tickets_go_on(way, admin_client, post):
    configure('sources.gadgets = { kind = "github", account = "main", repository = "acme/gadgets" }')
    first, second, capped = stuck("No."), stuck("No.", "failed"), stuck("No.", at_cap=True)
    elsewhere, unrelated = stuck("No.", mandate__workplace_id="gadgets"), stuck("No.")
    for ticket in (first, second, capped, elsewhere):
        RefusedHost.objects.create(ticket=ticket, host="index.test")
    for ticket in (second, unrelated):
        RefusedHost.objects.create(ticket=ticket, host="other.test")
    if way == "configuration":
        configure('sources.widgets.allowed_hosts = ["Index.test:443"]')
    else:
        send = post if way == "api" else lambda path, body: admin_client.post(f"/{path}", body)
        send(f"tickets/{first.id}/allow-host/", {"host": "index.test"})
    configure("execution.max_workers = 3")
    assert set(Ticket.objects.filter(stage="working/queued")) == {first, second}
    assert [each.inputs.filter(note__contains="has allowed").count() for each in (first, second, capped)] == [1] * 3
    page = admin_client.get(f"/tickets/{second.id}/").text
    assert ("Allow index.test" in page, "Allow other.test" in page) == (False, True)


def test_reply_here_stands_only_where_there_is_a_box(admin_client, client):
    capped = stuck(wording.AT_STEP_LIMIT.format(limit=2, more=2), at_cap=True)
    row = admin_client.get("/").text
    assert ("limit of 2 steps." in row, "Grant more budget" in row, "Reply here" in row) == (True, True, False)
    failed = stuck(wording.NO_ANSWER_FROM_MODEL, "failed")
    rows = admin_client.get("/").text
    assert ("Reply here to try again." in rows, f'id="reply-{failed.id}"' in rows) == (True, True)
    client.force_login(User.objects.create_user("vera"))
    for path in ("/", f"/tickets/{capped.id}/", f"/tickets/{failed.id}/"):
        top = client.get(path).text.partition('aria-label="This Ticket"')[0]
        assert ("Reply here" in top, "n operator can" in top) == (False, True)


def test_hint_is_dropped_in_any_language_and_nothing_else_is():
    assert without_reply_hint("模型没有回答。在这里回复即可重试。", wording.NO_ANSWER_FROM_MODEL) == "模型没有回答。"
    spent = wording.AT_SPENDING_LIMIT.format(spent=2.5, limit=2.75, more=2.75)
    assert without_reply_hint(spent, spent).endswith("its spending limit of $2.75.")
    assert without_reply_hint("一。二。", wording.MODEL_REFUSED) == "一。二。"


@pytest.mark.slow
def test_what_holds_work_up_is_on_a_phones_first_screen_above_a_long_queue(world, admin_user):
    for _ in range(16):
        stuck("I need access to the design.")
    with_turn(error=NO_CREDIT)
    with_turn(error=AT_CAP)
    with open_page(world.url, admin_user, viewport={"width": 360, "height": 740}) as page:
        page.goto("/")
        aside(lambda: pause.pause(by="bob"))
        for words in ("Work is paused, by bob.", "out of credit", "spending cap is reached"):
            expect(page.get_by_text(words).first).to_be_in_viewport(ratio=1)
        assert_accessible(page)
        page.goto("/tickets/")
        page.get_by_role("button", name="Resume").click()
        expect(page.get_by_text("out of credit")).to_be_visible()
        expect(page.locator("#paused")).to_have_count(0)
