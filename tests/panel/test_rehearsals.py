"""The pages of rehearsals, and that rehearsals stay out of the other pages."""

import html
import re

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags
from playwright.sync_api import expect

from panel.display import paging, transcript
from superagent.config.causes import Cause
from superagent.core.quality.models import Trial
from superagent.core.rehearsals.causes import Activity, PassedOver, RehearsalCause
from superagent.core.rehearsals.comparison import sign_test
from superagent.core.rehearsals.models import Case, Rehearsal
from superagent.work import pause
from superagent.work.models import Work
from tests.support.panel import assessments, factories, rehearsals
from tests.support.panel.browser import aside, open_page
from tests.support.panel.hostile_markup import MARKUP, harmful
from tests.support.panel.rehearsals import PAGES, rehearsal
from tests.support.world import configure

START = {"source": "widgets", "last": "5", "max_usd": "$2"}


@pytest.fixture
def ada(db, redis_server, client):
    factories.install()
    client.force_login(User.objects.create(username="ada", password="unhashed", is_staff=True, is_superuser=True))
    return client


@pytest.fixture
def read(ada):
    return lambda path: words(ada.get(path if path.startswith("/") else PAGES + path, follow=True))


def words(page):
    return " ".join(html.unescape(strip_tags(page.text.replace("<", " <"))).split())


def compared(first, second):
    return f"compare/?runs={first.id}&runs={second.id}"


def test_operator_starts_stops_and_goes_on_and_the_record_says_so(ada, read):
    assert "openai-compatible:m" in read("")
    assert "no executor is running" in words(ada.post(f"{PAGES}start/", START, follow=True))
    run = Rehearsal.objects.get()
    assert (run.last, run.trial.most_usd, run.trial.by) == (5, 2, "ada")
    rehearsals.case(run, 0, "resolved")

    assert "ada stopped it." in words(ada.post(f"{PAGES}{run.id}/stop/", follow=True))
    assert not Work.objects.filter(kind="rehearse").exists()

    ada.post(f"{PAGES}{run.id}/go-on/", {"max_usd": "7"})
    assert (Trial.objects.get().state, Trial.objects.get().most_usd) == ("running", 7)
    record = read("/admin/audit/")
    assert "Start a rehearsal" in record
    assert re.search(f"Stop a rehearsal.{{0,5}}Rehearsal {run.id}", record)


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ({"last": "201"}, "Number of fixes: "),
        ({"max_usd": "lots"}, "Write a number"),
        ({"source": "gone"}, "is no repository's Source"),
    ],
)
def test_refused_start_says_why_and_keeps_what_was_typed(ada, typed, why):
    sent = START | typed
    page = ada.post(f"{PAGES}start/", sent, follow=True)
    assert why in words(page)
    assert all(f'name="{name}" value="{sent[name]}"' in page.text for name in ["last", "max_usd"])
    assert not Trial.objects.exists()


@pytest.mark.parametrize(
    ("fields", "change"),
    [
        ({}, 'models.rehearsal.name = "other"'),
        ({}, "sources.widgets.enabled = false"),
        ({"path": "/home/bo/widgets"}, ""),
    ],
)
def test_go_on_never_pays_for_a_new_rehearsal(ada, fields, change):
    run = rehearsal("rw", state="stopped", **fields)
    configure(change)
    assert "go-on/" not in ada.get(f"{PAGES}{run.id}/").text
    assert "cannot be continued" in words(ada.post(f"{PAGES}{run.id}/go-on/", {"max_usd": "5"}, follow=True))
    assert Trial.objects.get().state == "stopped"


def test_viewer_reads_but_has_no_button(ada):
    stopped, running = rehearsal("rw", state="stopped"), rehearsal(state="running", last=3)
    ada.force_login(User.objects.create(username="vi", password="unhashed"))
    for path in ["", f"{stopped.id}/", f"{running.id}/"]:
        page = ada.get(PAGES + path)
        assert (page.status_code, f'method="post" action="{PAGES}' in page.text) == (200, False)
    for path in ["start/", f"{stopped.id}/go-on/", f"{running.id}/stop/"]:
        assert ada.post(PAGES + path, START).status_code == 403


def test_form_names_each_sources_executor(read):
    configure("""
        sources.docs = { kind = "github", account = "main", repository = "acme/docs", executor = "acp" }
        execution.acp_command = ["my-agent"]
    """)
    assert re.search(r"my-agent .* Sources docs .* The built-in worker .* Sources widgets", read(""))


def test_score_counts_only_judged_cases(read):
    run = rehearsal("rrruwjn", state="at_limit", micro_usd=300_000)
    for page in [read(f"{run.id}/"), read("")]:
        assert all(each in page for each in ["75% 30% to 95%", "3 of 4 resolved", "$0.40"]), page
    assert "5 of at most 10" in read(f"{run.id}/")


def test_model_without_a_price_costs_tokens(read):
    run = rehearsal("ru", micro_usd=0)
    for page in [read(f"{run.id}/"), read("")]:
        assert ("180k tokens" in page, "$0" in page) == (True, False)


def test_running_rehearsal_says_what_it_does_or_waits_for(read):
    run = rehearsal(state="running", activity=Activity.READING_HISTORY())
    assert "Reading the repository's history." in read(f"{run.id}/")
    Work.objects.update(lease_until=None, error="GitHub answered 502.")
    assert "It cannot go on at the moment. GitHub answered 502." in read(f"{run.id}/")
    Work.objects.update(error="")
    Rehearsal.objects.update(path="/home/bo/widgets")
    assert "Its command is not running." in read(f"{run.id}/")
    pause.pause(by="bo")
    assert "It goes on by itself when work is resumed." in read(f"{run.id}/")


def test_rehearsal_without_a_usable_fix_says_why_once_and_shows_no_score(read):
    without_tests = PassedOver.WITHOUT_TESTS(count=7)
    for note in [RehearsalCause.NO_USABLE_FIX(), Cause(RehearsalCause.NO_USABLE_FIX(), without_tests)]:
        page = read(f"{rehearsal('n', state='failed', note=note, passed_over=without_tests).id}/")
        assert (page.count("no usable fix"), page.count("change no test: 7"), "Share" in page) == (1, 1, False)
        assert "No command was found that runs its tests." in page


def test_case_shows_both_diffs_and_says_what_is_pruned(read):
    case = rehearsals.case(rehearsal(), 2, "unresolved", published="")
    rehearsals.step(case, {"part_kind": "text", "content": "I will look."})
    page = read(f"cases/{case.id}/")
    shown = ["commit's message", "west of UTC", "1 failed", "last local commit", "settings.ZONE", "account.timezone"]
    assert [each for each in [*shown, "I will look."] if each not in page] == []
    Case.objects.update(request=[], patch="", real_patch="")
    case.history.all().delete()
    assert read(f"cases/{case.id}/").count("no longer kept") == 4


def test_transcript_is_paged_and_grows_until_the_case_ends(ada, monkeypatch):
    monkeypatch.setattr(transcript, "STEPS_SHOWN", 1)
    case = rehearsal("w", state="running").cases.get()
    path = f"{PAGES}cases/{case.id}/"
    for text in ["Firstly.", "Secondly."]:
        last = rehearsals.step(case, {"part_kind": "text", "content": text})
    page = ada.get(path).text
    assert ("Firstly." in page, "Secondly." in page) == (False, True)
    assert "Firstly." in ada.get(f"{path}?before={last.id}").text
    later = re.search(r'hx-get="([^"]+)"', page)[1]
    assert ada.get(later).status_code == 204
    rehearsals.step(case, {"part_kind": "text", "content": "Thirdly."})
    assert "Thirdly." in ada.get(later).text
    Case.objects.update(state="resolved")
    assert ada.get(later)["HX-Refresh"] == "true"
    assert "hx-get" not in ada.get(path).text


@pytest.mark.parametrize(
    ("ones", "others", "chance"), [(0, 0, 1), (1, 0, 1), (3, 3, 1), (5, 0, 1 / 16), (0, 6, 1 / 32), (9, 1, 22 / 1024)]
)
def test_sign_test_is_exact_and_two_sided(ones, others, chance):
    assert sign_test(ones, others) == chance


@pytest.mark.parametrize(
    ("first", "second", "conclusion"),
    [
        ("uuuuur", "rrrrrr", "within what chance gives"),
        ("uuuuuu", "rrrrrr", "Rehearsal {second} did better"),
        ("rrrrrr", "uuuuuu", "Rehearsal {first} did better"),
        ("uwjnuuuu", "rrrrr", "within what chance gives. They share 2 judged cases."),
        ("ru", "ru", "They differ in none"),
        ("rn", "nr", "no case in common"),
    ],
)
def test_comparison_names_no_winner_on_noise(read, first, second, conclusion):
    first, second = rehearsal(first), rehearsal(second)
    assert conclusion.format(first=first.id, second=second.id) in read(compared(second, first))


def test_comparison_puts_differences_first_and_scores_the_shared_cases(read):
    page = read(compared(rehearsal("wrurr"), rehearsal("rrr")))
    assert re.findall(r"(\d) of (\d) resolved", page) == [("3", "4"), ("1", "2"), ("3", "3"), ("2", "2")]
    assert sorted(range(5), key=lambda position: page.index(rehearsals.TITLES[position])) == [2, 1, 0, 3, 4]


@pytest.mark.parametrize("others", ["", "&runs={id}", "&runs=x", "&runs=" + "9" * 30, "&runs=998&runs=999"])
def test_comparison_needs_two_rehearsals(read, others):
    run = rehearsal()
    assert "Pick exactly two" in read(f"compare/?runs={run.id}{others.format(id=run.id)}")
    assert "There is no rehearsal 999999." in read(f"compare/?runs={run.id}&runs=999999")


def test_picked_rehearsal_is_kept_on_another_page_of_the_list(ada):
    oldest, *_ = [rehearsal() for _ in range(paging.PAGE_SIZE + 1)]
    assert f'type="hidden" name="runs" value="{oldest.id}"' in ada.get(f"{PAGES}?runs={oldest.id}").text


def test_rehearsal_stays_out_of_the_other_pages(ada, read):
    assessments.ended(micro_usd=500_000)
    before = [read(path) for path in ["/decisions/review/", "/tickets/value/", "/tickets/"]]
    run = rehearsal("ru", state="running")
    assert [read(path) for path in ["/decisions/review/", "/tickets/value/", "/tickets/"]] == before
    assert ada.get(f"/decisions/trials/{run.id}/")["Location"] == f"{PAGES}{run.id}/"
    assert ada.post(f"/decisions/trials/{run.id}/stop/").status_code == 404
    assert Trial.objects.get().is_running


def test_outside_text_stays_text(ada):
    names = dict.fromkeys(["repository", "model", "executor", "activity", "passed_over"], MARKUP)
    first, second = rehearsal(state="running", **names), rehearsal(state="failed", note=MARKUP, path=MARKUP)
    patch = f"diff --git a/{MARKUP} b/{MARKUP}\n@@ -1 +1 @@\n+{MARKUP}\n"
    texts = dict.fromkeys(["title", "verdict", "output", "issue", "command", "summary", "ending"], MARKUP)
    texts |= {"request": [MARKUP], "patch": patch, "real_patch": patch, "issue_url": "javascript:evil()"}
    case = rehearsals.case(first, 0, "unresolved", **texts)
    for path in ["", f"{first.id}/", f"{second.id}/", f"cases/{case.id}/", compared(first, second)]:
        page = ada.get(PAGES + path).text
        assert ("&lt;marquee" in page, harmful(page)) == (True, []), path


def test_no_page_runs_more_queries_for_more_rows_and_no_list_reads_a_patch(ada):
    first, second = rehearsal("r", state="running"), rehearsal("u", state="stopped", last=3)

    def queries():
        found = []
        for path in ["", f"{first.id}/", f"{second.id}/", compared(first, second)]:
            ada.get(PAGES + path)
            with CaptureQueriesContext(connection) as made:
                assert ada.get(PAGES + path).status_code == 200
            assert not [each for each in made if '"real_patch"' in each["sql"]]
            found.append(len(made))
        return found

    few = queries()
    for position, state in enumerate(Case.State, start=1):
        rehearsals.case(first, position, state)
        rehearsals.case(second, position, state)
        rehearsal("ru")
    assert queries() == few


@pytest.mark.slow
def test_open_pages_follow_a_rehearsal_and_keep_what_is_typed(transactional_db, live_server, redis_server, admin_user):
    factories.install()
    other, run = rehearsal("u", last=3), rehearsal("w", state="running")
    case = run.cases.get()
    with open_page(live_server.url, admin_user) as page:
        page.goto(f"{PAGES}cases/{case.id}/")
        aside(rehearsals.step, case, {"part_kind": "text", "content": "I will look."})
        expect(page.locator(".step")).to_have_text("I will look.")
        aside(lambda: run.cases.update(state="resolved"))
        expect(page.locator("#verdict")).to_contain_text("tests pass")

        page.goto(f"{PAGES}{run.id}/")
        aside(lambda: Trial.objects.filter(id=run.id).update(state="at_limit"))
        page.get_by_label("Limit, in dollars").fill("33")
        aside(lambda: Trial.objects.filter(id=run.id).update(note="Refreshed."))
        expect(page.get_by_text("Refreshed.")).to_be_visible()
        page.get_by_role("button", name="Go on").click()
        expect(page.get_by_text("of $33")).to_be_visible()

        page.get_by_role("link", name="Compare with another").click()
        page.get_by_label(f"Rehearsal {other.id}", exact=True).check()
        page.get_by_role("button", name="Compare").click()
        expect(page.locator("#conclusion")).to_contain_text("They share 1 judged case.")
