"""The Review page, a Trial's, the Value page, and the Policy's preview."""

import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.html import strip_tags
from playwright.sync_api import expect

from policy import versions
from superagent.core.policy_changes import adopt
from superagent.core.quality import reviews
from superagent.core.quality.models import Review, Trial
from superagent.core.threads.models import Source, Trigger
from superagent.ops.health import unassessed_sources
from tests.support.panel import assessments
from tests.support.panel import factories as make
from tests.support.panel.assessments import assessment
from tests.support.panel.browser import aside, open_page
from tests.support.panel.forms import Form, save
from tests.support.world import configure

QUEUE = "/decisions/review/"
HEARING = 'sources.widgets.receive_all = ["issues"]'


@pytest.fixture
def ada(db, redis_server, client):
    make.install()
    client.force_login(User.objects.create(username="ada", password="unhashed", is_staff=True, is_superuser=True))
    return client


def words(page):
    return " ".join(strip_tags(page.text.replace("<", " <")).split())


def press(client, decision, button="verdict", **fields):
    return client.post(f"{QUEUE}{decision.id}/{button}/", fields, follow=True)


@pytest.mark.slow
def test_keyboard_review_gives_the_figures_worked_out_by_hand(transactional_db, live_server, redis_server, admin_user):
    make.install()
    keys = {f"Good {n}": "r" for n in range(7)} | {"Good, and urgent": "n", "Bad 1": "w", "Bad 2": "W"}
    for title in keys:
        assessment(title, rule="copy")
    ignores = {f"Chatter {n}": "r" for n in range(9)} | {"Overlooked": "2"}
    for title in ignores:
        assessment(title, weight=10)
    for _ in range(90):
        assessment(weight=0)
    keys |= ignores
    with open_page(live_server.url, admin_user) as page:

        def strike(key):
            with page.expect_navigation():
                page.keyboard.press(key)
            return page.locator("#waiting").inner_text()

        page.goto(QUEUE)
        title = page.locator("#case-title")
        first = title.inner_text()
        assert (strike("w"), strike("u"), title.inner_text()) == ("19", "20", first)
        assert (strike("s"), title.inner_text() != first) == ("20", True)
        page.keyboard.type("/wrong")
        expect(page.locator("#search")).to_have_value("wrong")
        page.locator("#search").blur()
        for left in reversed(range(20)):
            if (key := keys.pop(title.inner_text())) == "n":
                page.keyboard.press(key)
            assert strike("Enter" if key == "n" else key) == str(left)
        expect(page.get_by_text("Nothing waits for a review.")).to_be_visible()
        # 8 of 10 is 49% to 94% by Wilson. 1 of 10 among 100 is 10 missed beside 8 taken, and beside none for `visual`.
        # There the one case that was worth taking is the whole sample, and 1 of 1 is 21% to 100%.
        for rule, precision, missed in [
            ("All rules", "80% 49% to 94% 10 of 10", "56% 16% to 89% 10 of 100"),
            ("Copy fixes", "80% 49% to 94% 10 of 10", "0% 0% to 85% 10 of 100"),
            ("Visual fixes", "– 0 of 0", "100% 21% to 100% 10 of 100"),
        ]:
            cells = page.locator("#figures-observe tr", has_text=rule).locator("td")
            expect(cells).to_have_text([f"{precision} reviewed", f"{missed} reviewed"])
        assert "Good, and urgent" in aside(lambda: Trigger.objects.get(actor_is_operator=True).about)


def test_skipped_decision_comes_again_after_all_others(ada):
    waiting, seen, after = {assessment().id for _ in range(4)}, [], ""
    for _ in range(5):
        after = re.search(r'href="[^"]+after=(\d+)"', ada.get(QUEUE, {"after": after}).text)[1]
        seen.append(int(after))
    assert (set(seen[:4]), seen[4]) == (waiting, seen[0])


def test_bad_verdict_says_why_and_stays_on_its_decision(ada):
    decision = assessment("Left alone")
    assert "must be right or wrong" in press(ada, decision, verdict="maybe").text
    assert re.search("no such rule.*Left alone", words(press(ada, decision, rule="other")))
    assert press(ada, make.DecisionFactory(), verdict="right").status_code == 404
    assert not Review.objects.exists()


def test_start_now_keeps_the_named_rule_and_cannot_be_undone(ada):
    decision = assessment()
    press(ada, decision, rule="visual")
    assert "Undo" not in press(ada, decision, "start").text
    assert "not taken back" in press(ada, decision, "undo").text
    assert Review.objects.values_list("verdict", "rule", "by").get() == ("wrong", "visual", "ada")


def test_backtested_thread_shows_its_message_and_takes_a_verdict(ada):
    decision = assessment(thread=make.ThreadFactory(number=7), rule="copy", text="Recieve, twice.", mode="backtest")
    thread = f"/threads/{decision.thread_id}/"
    assert "alice Recieve, twice." in words(ada.get(thread))
    assert Form(ada.get(thread), "verdict").send({"verdict": "wrong"}).url == f"{thread}#decision-{decision.id}"
    for path in [thread, "/decisions/", "/search/?q=%237"]:
        assert "A backtest judged it afterwards" in ada.get(path).text, path
    assert "Reviewed as wrong" in ada.get("/decisions/").text


def test_viewer_reads_but_gets_no_button(ada):
    assessment("Readable")
    User.objects.update(is_staff=False, is_superuser=False)
    main = ada.get(QUEUE).text.partition("<main")[2]
    assert ("Readable" in main, "<form" in main, "/admin/" in main) == (True, False, False)


@pytest.mark.parametrize(
    ("toml", "setting"),
    [
        ("", "sources.widgets.receive_all"),
        ('policy.mode = "off"', "policy.mode"),
        ('policy.sources.widgets.mode = "off"', "policy.sources.widgets.mode"),
        ("policy.rules = []", "policy.rules"),
        (f"{HEARING}\npolicy.sources.widgets.allowed = []", "policy.sources.widgets.allowed"),
        (
            f'{HEARING}\npolicy.sources.widgets.admission.issues.listed_unaddressed = "ignore"',
            "policy.sources.widgets.admission",
        ),
    ],
)
def test_setting_that_lets_nothing_be_assessed_is_linked(ada, toml, setting):
    configure(toml)
    assert f'#{setting}"><code>' in ada.get(QUEUE).text


def test_week_without_an_assessment_is_noticed(ada):
    configure(HEARING)
    assert not unassessed_sources.obstacles()
    Source.objects.update(created_at=timezone.now() - timedelta(days=8))
    assessment(mode="backtest")
    assert "Nothing from widgets has been assessed for a week" in ada.get(QUEUE).text
    assessment()
    assert not unassessed_sources.obstacles()


def test_backtest_is_started_and_stopped_by_its_buttons(ada):
    form = Form(ada.get(QUEUE), "days")
    for bad, cause in [({"days": "0"}, "Days:"), ({"max_usd": "nan"}, "dollars:"), ({"source": "x"}, "no repository")]:
        assert cause in form.send(bad, follow=True).text
    refusal = form.send({"days": "7", "max_usd": "1,5"}, follow=True).text
    assert ('name="days" value="7"' in refusal, refusal.count('name="max_usd" value="1,5"')) == (True, 1)
    assert ada.get("/decisions/trials/backtest/", headers={"Accept": "text/html"}).url == QUEUE
    page = form.send({"days": "7", "max_usd": "0.5"}, follow=True)
    assert re.search(r"Backtest of widgets, 7 days Running ada.*\$0.00 of \$0.50", words(page))
    assert "ada stopped it." in ada.post(f"/decisions/trials/{Trial.objects.get().id}/stop/", follow=True).text


def test_rerun_lists_worse_and_better_first(ada):
    assert "No assessment has been reviewed" in ada.post("/decisions/trials/rerun/", {"max_usd": 1}, follow=True).text
    reviews.review(assessment(), "right", by="bo")
    page = Form(ada.get(QUEUE), "max_usd").send().url
    for n, outcome in enumerate(["still_right"] * 30 + ["better", "worse"]):
        assessments.add_finding(Trial.objects.get(kind="rerun"), assessment(f"Case {n}"), outcome)
    found = [re.findall(r"Case (\d+)", ada.get(page + query).text) for query in ["", "?page=2", "?outcome=better"]]
    assert (found[0][:3], *found[1:]) == (["31", "30", "0"], ["28", "29"], ["30"])


def test_value_page_divides_all_cost_by_what_was_merged(ada):
    ticket = assessments.ended(said=2, micro_usd=3e6, waited_seconds=5400, mandate__rules=["copy"])
    assessments.ended("closed", weeks_ago=2, micro_usd=1e6)
    assessments.ended(weeks_ago=13, micro_usd=9e6)
    page = words(ada.get("/tickets/value/"))
    for row in ["widgets 50% 1 2 3 1 0 1.5 h $4.00", "Copy fixes 100% 1 1 2 1 0 1.5 h $3.00", "requests 0% 0 1 – – –"]:
        assert row in page
    assert "widgets 50% 1 2 1.5 0.5 0 45 min $2.00" in words(ada.get("/tickets/value/?per=ticket"))
    assert "widgets 0% 0 1 1 0 0 0 s $1.00" in words(ada.get("/tickets/value/?rule="))
    own = "messages 2 Questions 1 People's messages 0 Waiting for a person 1.5 h"
    assert own in words(ada.get(f"/tickets/{ticket.id}/"))


def test_policy_page_has_the_figures_beside_the_mode(ada):
    assert "nothing shows how well auto would do" in ada.get("/admin/policy/").text
    reviews.review(assessment(rule="copy"), "right", by="bo")
    assert re.search("Starts work that matches.*Copy fixes 100% 21% to 100% 1 of 1", words(ada.get("/admin/policy/")))


def test_preview_saves_nothing_and_keeps_the_draft_and_the_synced_members(ada):
    configure('policy.sources.widgets.sync = "writers"')
    version = adopt(versions.current().policy.with_synced("widgets", {"id-of-carmen": "carmen"}), author="sync")
    make.TicketFactory(title="Hers")
    make.TicketFactory(title="Of a member", mandate__trigger__actor_name="carmen")
    make.TriggerFactory.create_batch(2, actor_name="bob")
    page = save(ada, "/admin/policy/", {"policy.sources.widgets.allowed": "bob", "preview": "1"})
    told = "3 messages of.*bob 2 messages Refused → Explicit.*alice 1 message Explicit → Refused.*1 open Ticket.*Hers"
    assert (bool(re.search(told, words(page))), "Of a member" in page.text) == (True, False)
    assert versions.current() == version
    assert Form(page).send().status_code == 302
    assert versions.current().policy.of("widgets").allowed == ("bob",)


def test_preview_of_a_bad_draft_names_the_mistake(ada):
    page = save(ada, "/admin/policy/", {"policy.rules[1].id": "copy", "preview": "1"})
    assert (page.status_code, "two rules have the id" in page.text, 'id="preview"' in page.text) == (400, True, False)
