"""What the pages show, and that they take any address."""

import html
import re

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext

from executor.models import Diff, RefusedHost
from panel.display import paging
from panel.views import overview, timeline
from superagent.core.quality import reviews
from superagent.core.quality.models import Trial
from superagent.core.threads.models import Alias, Delivery
from superagent.core.tickets.models import Day, Input
from superagent.ops.health import needs_a_person
from superagent.work.models import Work
from tests.support.panel import assessments, sample
from tests.support.panel import factories as make
from tests.support.world import configure

REFRESH = {"HX-Request": "true"}


@pytest.fixture
def read(db, redis_server, admin_client):
    make.install()
    return lambda path, **options: admin_client.get(path, **options).text


def follow(page, label):
    link = re.search(rf'href="([^"#]+)[^"]*">{label}<', page)
    return link and html.unescape(link[1])


def numbers(page):
    return sorted({int(each) for each in re.findall(r"Number (\d+)", page)})


def add_rows(ticket, n):
    """One more of everything that a page lists, and a Source."""
    configure(f'sources.more{n} = {{ kind = "github", account = "main", repository = "acme/more{n}" }}')
    for stage in ["person/answer", "person/blocked", "person/review", "working"]:
        other = make.TicketFactory(stage=stage, thread__source_id=f"more{n}")
        RefusedHost.objects.create(ticket=other, host="index.test")
        make.PullRequestFactory(ticket=other)
        make.ReportFactory(ticket=other)
    for state in ["decided", "unavailable", "withheld", "waiting"]:
        trigger = make.TriggerFactory(
            thread=ticket.thread, actor_name=f"u{n}", actor_id=f"u{n}", candidate__state=state
        )
        make.DecisionFactory(thread=ticket.thread, about=[trigger], ticket=ticket)
        Input.objects.create(ticket=ticket, trigger=trigger)
    make.TriggerFactory(thread__source_id=f"more{n}", thread__key=f"acme/more{n}#12")
    make.SubscriptionFactory(ticket=ticket, thread=make.ThreadFactory())
    make.SubscriptionFactory(ticket=other, thread=ticket.thread)
    make.PullRequestFactory(ticket=ticket)
    make.ReportFactory(ticket=ticket)
    make.StepFactory(ticket=ticket)
    make.EffectFactory(thread=ticket.thread, ticket_id=ticket.id, state="failed")
    make.DeliveryFactory(thread_key=ticket.thread.key, outcome="failed", payload=b"{}")
    RefusedHost.objects.create(ticket=ticket, host=f"host{n}.test")
    for mode in ["observe", "backtest"]:
        reviews.review(
            judged := assessments.assessment(thread=ticket.thread, rule=f"r{n}", mode=mode), "right", by="admin"
        )
        assessments.add_finding(Trial.objects.earliest("id"), judged, "would_accept")
    assessments.trial({assessments.assessment(): "ignore"})
    assessments.ended(weeks_ago=n, thread__source_id=f"more{n}", mandate__rules=[f"r{n}"])


@pytest.mark.slow
def test_no_page_runs_more_queries_for_more_rows(read):
    ticket = make.TicketFactory(thread__number=12)
    paths = ["/", "/tickets/", "/threads/", "/decisions/", "/sources/", "/sources/widgets/", "/requests/"]
    paths += [f"/tickets/{ticket.id}/{tab}" for tab in ["", "transcript/", "changes/"]]
    paths += [f"/threads/{ticket.thread_id}/", "/search/?q=%2312", "/search/?q=fix"]
    paths += ["/decisions/review/", f"/decisions/trials/{assessments.trial({}).id}/", "/tickets/value/"]

    def counts():
        read("/")  # loads the changed settings
        found = {}
        for path in paths:
            with CaptureQueriesContext(connection) as queries:
                assert "Superagent" in read(path)
            found[path] = len(queries)
        return found

    add_rows(ticket, 0)
    few = counts()
    for n in range(1, 4):
        add_rows(ticket, n)
    assert counts() == few
    assert max(few.values()) <= 40, few


def test_each_stage_filter_lists_as_many_as_its_count(read):
    sample.fill()
    links = re.findall(r'href="\?stage=([^"]+)"[^>]*>[^<]+<span class="count">(\d+)', read("/tickets/"))
    listed = {stage: read(f"/tickets/?stage={stage}").count('class="row line"') for stage, _ in links}
    assert listed == {stage: int(count) for stage, count in links}
    assert (listed["open"], listed["person"], listed["person%2Fblocked"]) == (5, 3, 1)
    assert [read(f"/tickets/?stage={each}").count('class="row line"') for each in ["ended", "merged"]] == [2, 1]


def test_paging_keeps_the_filter_and_skips_nothing_when_rows_arrive(read):
    for n in range(paging.PAGE_SIZE + 2):
        make.DecisionFactory(thread__title=f"Number {n}")
    make.DecisionFactory(thread__title="Number 99", kind="stop")
    first = read("/decisions/?kind=ignore")
    make.DecisionFactory(thread__title="Number 100")
    second = read("/decisions/" + follow(first, "Older"))
    assert (numbers(first), numbers(second)) == (list(range(2, paging.PAGE_SIZE + 2)), [0, 1])
    assert (follow(second, "Older"), follow(second, "Newest")) == (None, "?kind=ignore")


def test_search_for_words_looks_through_a_window_at_a_time(read, monkeypatch):
    monkeypatch.setattr(paging, "WINDOW", 2)
    for text in ["The 100% needle, Number 1", "hay", "100 needles, Number 2"]:
        make.TriggerFactory(text=text)
    first = read("/search/", data={"q": "NEEDLE 100%"})
    further = re.search(r'href="([^"#]+)#messages">Look further back', first)[1]
    assert (numbers(first), numbers(read("/search/" + html.unescape(further)))) == ([], [1])


def test_thread_with_a_new_message_comes_first_and_only_once(read):
    old = make.TriggerFactory(thread__title="Number 1")
    make.TriggerFactory(thread__title="Number 2")
    make.TriggerFactory(thread=old.thread)
    assert re.findall(r"Number (\d)", read("/threads/")) == ["1", "2"]


def test_long_timeline_is_paged_without_a_gap(read, monkeypatch):
    monkeypatch.setattr(timeline, "MOST_SHOWN", 3)
    ticket = make.TicketFactory()
    for n in range(0, 8, 2):
        make.ReportFactory(ticket=ticket, summary=f"Number {n}")
        make.EffectFactory(thread=ticket.thread, ticket_id=ticket.id, text=f"Number {n + 1}")
    seen, query = [], "?"
    while query:
        page = read(f"/tickets/{ticket.id}/{query}")
        seen, query = numbers(page) + seen, follow(page, "Earlier")
    assert seen == list(range(8))


def test_timeline_runs_from_the_request_to_the_result(read):
    page = read(f"/tickets/{sample.fill().ticket.id}/").partition('class="timeline"')[2]
    story = ["17:00 Pacific", "Accepted", "Mandate", "I will make", "Push", "A check failed", "Withheld", "Report"]
    assert sorted(story, key=page.index) == story


def test_long_queue_shows_its_newest_and_counts_them_all(read, monkeypatch):
    monkeypatch.setattr(overview, "MOST_NEEDS", 2)
    make.TicketFactory(title="Number 1", stage="person/failed")
    make.TriggerFactory(thread__title="Number 2", candidate__state="unavailable")
    make.EffectFactory(thread__title="Number 3", state="failed")
    page = read("/")
    assert (numbers(page), "<title>(3) Overview" in page) == ([2, 3], True)
    assert numbers(read("/" + follow(page, "Show all 3"))) == [1, 2, 3]


def test_unsent_message_is_dismissed_and_a_capped_ticket_offers_more_budget(read, admin_client):
    effect, ticket = make.EffectFactory(state="failed"), make.TicketFactory(stage="person/blocked", at_cap=True)
    make.ReportFactory(ticket=ticket, status="blocked")
    assert re.search(rf'/tickets/{ticket.id}/retry/">.*>Grant more budget<', read("/"))
    admin_client.post(f"/messages/{effect.id}/dismiss/")
    admin_client.post(f"/tickets/{ticket.id}/retry/")
    ticket.refresh_from_db()
    assert (needs_a_person.needs(), ticket.cap_multiplier) == ([], 2)


def test_model_of_unknown_price_is_charted_in_tokens(read):
    Day.objects.create(date=sample.ago(0).date(), tokens=1_500_000)
    page = read("/")
    assert ("Tokens per day" in page, "1.5M of 200M spent today" in page) == (True, True)


def test_viewer_is_offered_no_button_that_changes_anything(read, client):
    rows = sample.fill()
    client.force_login(User.objects.create(username="viewer"))
    for path in [
        "/",
        f"/tickets/{rows.ticket.id}/",
        f"/tickets/{rows.blocked.id}/",
        "/search/?q=211",
        "/sources/widgets/",
    ]:
        assert "<button" in read(path).partition("<main")[2]
        main = client.get(path).text.partition("<main")[2]
        assert (re.findall(r"<button[^>]*>(?!Search|Open the preview)", main), "/admin/" in main) == ([], False), path


def test_refresh_brings_no_frame_and_takes_no_notice_away(read, admin_client):
    admin_client.post(f"/tickets/{make.TicketFactory().id}/retry/")
    assert "<header" not in read("/", headers=REFRESH)
    assert "nothing to retry" in read("/")


def test_transcript_and_diff_bring_only_what_is_new(read, admin_client):
    ticket = make.TicketFactory()
    base, first = f"/tickets/{ticket.id}", make.StepFactory(ticket=ticket)
    Diff.objects.create(ticket=ticket, sha="abc", patch=sample.PATCH)
    unchanged = [f"{base}/transcript/after/{first.id}/", f"{base}/changes/after/abc/"]
    assert [admin_client.get(path).status_code for path in unchanged] == [204, 204]
    image = {"kind": "binary", "data": "AAAA" * 99}
    second = make.StepFactory(ticket=ticket, parts=[{"part_kind": "tool-return", "content": ["Number 2", image]}])
    page = read(unchanged[0])
    assert (numbers(page), "greeting" in page, "AAAA" in page, f"/after/{second.id}/" in page) == (
        [2],
        False,
        False,
        True,
    )
    assert "export/csv.py" in read(f"{base}/changes/after/none/")


def test_sender_goes_by_a_name_that_was_learnt_later(read):
    make.TriggerFactory(actor_id="ou_1", actor_name="ou_1")
    Alias.objects.create(source_id="widgets", actor_id="ou_1", name="Li Lei")
    assert "Li Lei" in read("/threads/")


def test_sync_is_asked_for_or_says_why_not(read, admin_client):
    assert "nothing to sync" in admin_client.post("/sources/widgets/sync/", follow=True).text
    configure('policy.sources.widgets.sync = "writers"')
    Work.objects.all().delete()
    assert ">Sync now<" in read("/sources/widgets/")
    admin_client.post("/sources/widgets/sync/")
    assert Work.objects.filter(kind="sync", key="widgets").exists()


def test_failed_delivery_is_replayed_or_kept(read, admin_client):
    broken = make.DeliveryFactory(outcome="failed", payload=b'{"action": "created"}')
    understood = make.DeliveryFactory(outcome="failed", event="star", payload=b"{}")
    assert read("/sources/?outcome=failed").count(">Replay<") == 2
    assert "still cannot be understood" in admin_client.post(f"/deliveries/{broken.id}/replay/", follow=True).text
    assert "is replayed" in admin_client.post(f"/deliveries/{understood.id}/replay/", follow=True).text
    assert list(Delivery.objects.filter(outcome="failed")) == [broken]


@pytest.mark.parametrize("odd", ["-1", "9" * 18, "9" * 5000, "\x00", "٣", "²", "a/b#" + "9" * 30, "%_\\'\" /"])
def test_odd_parameters_break_no_page(read, admin_client, odd):
    ticket = make.TicketFactory()
    query = dict.fromkeys(["before", "until", "stage", "kind", "source", "outcome", "q", "messages"], odd)
    paths = ["/tickets/", f"/tickets/{ticket.id}/", "/threads/", "/decisions/", "/sources/", "/search/"]
    assert {admin_client.get(path, query).status_code for path in paths} == {200}


def test_what_does_not_exist_is_not_found(read, admin_client):
    huge = "9" * 30
    paths = [f"/tickets/{huge}/", f"/tickets/{huge}/changes/", "/threads/0/", "/sources/gone/", "/sources/%00/"]
    paths += [f"/tickets/{huge}/transcript/after/1/", f"/tickets/{huge}/changes/after/none/"]
    assert {admin_client.get(path).status_code for path in paths} == {404}
    assert admin_client.get(f"/tickets/{make.TicketFactory().id}/transcript/after/{huge}/").status_code == 204


def test_pages_work_before_anything_is_configured(db, redis_server, admin_client):
    paths = ["/", "/tickets/", "/threads/", "/decisions/", "/sources/", "/requests/", "/search/?q=x", "/search/?q=12"]
    assert {admin_client.get(path).status_code for path in paths} == {200}
