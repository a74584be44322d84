"""Quota, rate limits, and repositories that move."""

import pytest
import redis
from django.conf import settings

from sources.github.client import etags
from sources.github.client.api import Api
from sources.github.payloads.objects import Post, RepositoryName, User
from sources.github.settings import settings_of
from superagent.core.effects.models import Effect
from superagent.core.ports.failures import Gone, RetryLater
from superagent.core.threads.models import Thread
from superagent.core.tickets.models import Ticket
from superagent.work import broker
from superagent.work.models import Work
from tests.support import typo_repository
from tests.support.github.api_client import COMMENTS, api
from tests.support.system_problems import problems
from tests.support.world import configure


def test_unchanged_reads_are_free_never_stale_and_kept_within_bounds(
    post, redis_server, github, issue, alice, monkeypatch, tmp_path
):
    def read():
        before = github.quota.used
        return len(list(api().pages(Post, COMMENTS))), github.quota.used - before

    for _ in range(100):
        issue.comment(alice, "Me too")
    assert read() == (100, 2)
    issue.comment(alice, "The first page is as it was")
    assert [read(), read()] == [(101, 2), (101, 0)]

    configure(f'github.main.merge_token = "{github.token_for(alice)}"')
    monkeypatch.setattr(etags, "MOST_REPLIES", 2)
    assert api().get(User, "/user").login == "acme-agent"
    assert Api.for_merging(settings_of("widgets")[1]).get(User, "/user").login == "alice"
    kept = broker.client().keys("*:etags:*")
    assert [broker.client().ttl(key) > 0 for key in kept] == [True, True]

    monkeypatch.setattr(broker, "client", lambda: redis.Redis.from_url(f"unix://{tmp_path}/down", retry=None))
    assert [read(), read()] == [(101, 3), (101, 3)]


@pytest.mark.slow
def test_spent_rate_limit_with_50_open_tickets_is_one_wait_and_one_problem(world):
    for _ in range(50):
        world.repository.open_issue(world.alice, "Typo", "@acme-agent please fix this")
        world.work("evals")
    world.github.quota.exhaust()
    before = len(world.github.requests)
    world.work("short")  # alone, since a second thread could call before the first 403 is back
    world.work("short", "turns")
    assert Ticket.objects.filter(outcome="").count() == 50
    calls = len(world.github.requests)
    assert [each.status for each in world.github.requests[before:]] == [403]

    waiting = Work.objects.filter(kind__in=["send", "turn"])
    assert [abs(each.due_at.timestamp() - world.github.quota.resets_at) < 5 for each in waiting] == [True] * 100

    waiting.update(failures=5)
    [problem] = problems()
    assert "rate limit for the account main" in problem.what
    with pytest.raises(RetryLater) as wait:
        api().get(User, "/user")
    assert wait.value.seconds > 3000
    assert len(world.github.requests) == calls

    world.github.quota.reset()
    world.later("short")
    assert Effect.objects.filter(state="sent").count() == 50
    Work.objects.filter(kind="turn").exclude(key=world.ticket.id).delete()  # one turn stands for the fifty
    world.work()
    assert (problems(), world.ticket.stage) == ([], "person/review")


@pytest.mark.parametrize(
    ("status", "headers", "seconds"),
    [(403, {"Retry-After": "90"}, 90), (429, {}, 60), (429, {"Retry-After": "9999"}, 3660)],
)
def test_limit_on_writes_holds_every_source_of_the_account_and_no_other_account(
    post, github, issue, status, headers, seconds
):
    github.create_repository("acme/gadgets", {})
    configure(f"""
        github.other = {{ api_url = "{github.url}", token = "{github.token_for(issue.user)}", poll_seconds = 0 }}
        sources.sibling = {{ kind = "github", account = "main", repository = "acme/gadgets" }}
        sources.apart = {{ kind = "github", account = "other", repository = "acme/gadgets" }}
    """)
    github.fail("POST", "/comments$", status, headers=headers)
    with pytest.raises(RetryLater):
        api().write(Post, "POST", COMMENTS, body="Hello")
    with pytest.raises(RetryLater) as wait:
        api("sibling").repository_name()
    assert wait.value.seconds == pytest.approx(seconds, abs=10)
    assert github.requests[-1].status == status
    assert api("apart").repository_name() == "acme/gadgets"


@pytest.mark.slow
def test_outage_is_one_problem_whatever_it_holds_up(world):
    configure('policy.sources.widgets.sync = "writers"')
    world.accept()
    world.github.fail("GET", "", 503, times=None)
    for _ in range(3):
        world.later()
    [problem] = problems()
    assert (problem.what, "503" in problem.remedy) == ("GitHub is out of reach.", True)
    world.github.clear_faults()
    world.later()
    assert (problems(), world.ticket.stage) == ([], "person/review")


@pytest.mark.parametrize("kind", settings.WORK_KINDS)
def test_any_work_that_keeps_failing_is_a_problem(db, redis_server, kind):
    Work.objects.create(kind=kind, key="1", failures=3, error="GitHub answered 422.")
    assert [each for each in problems() if "422" in each.remedy]


def test_spent_search_limit_holds_only_searches(post, github, issue):
    github.fail("GET", "/search/", 403, message="API rate limit exceeded")
    for _ in range(2):
        with pytest.raises(RetryLater):
            api().get(User, "/search/issues", q="typo")
    assert api().get(User, "/user").login == "acme-agent"
    assert len(github.requests) == 2


@pytest.mark.slow
@pytest.mark.parametrize("as_app", [False, True])
def test_work_follows_a_moved_repository_and_never_the_one_that_took_its_name(world, as_app):
    app = world.as_app() if as_app else None
    world.work()
    world.accept()
    world.repository.move("globex/gadgets")  # its event is lost
    impostor = world.github.create_repository("acme/widgets", typo_repository.FILES)
    if app:
        app.install(impostor)
    bait = impostor.open_issue(world.alice, "Typo", "@acme-agent please fix this")
    assert "filtered" in bait.delivery.answer
    world.work()
    [pull] = world.repository.pulls
    assert (world.ticket.stage, len(world.said)) == ("person/review", 1)
    assert (bait.comments, impostor.branches(), problems()) == ([], ["main"], [])

    configure('sources.widgets.repository = "globex/gadgets"')
    world.github.deliver(pull.merge(world.alice))
    world.work()
    assert (Ticket.objects.get().outcome, Thread.objects.count()) == ("merged", 2)


def test_write_that_meets_a_rename_is_made_once_and_a_lost_repository_is_a_problem(post, redis_server, github, issue):
    writer = api()
    writer.repository_name()
    issue.repository.move("acme/gadgets")
    writer.write(Post, "POST", COMMENTS, body="Hello")
    assert ([each.status for each in github.writes], len(issue.comments)) == ([307, 201], 1)

    github.fail("GET", "^/repo", 404, times=None)
    with pytest.raises(Gone):
        api().get(RepositoryName, "/repos/acme/widgets")
    assert "The Source widgets cannot reach acme/gadgets." in [each.what for each in problems()]
    github.clear_faults()
    assert api().repository_name() == "acme/gadgets"
    assert not [each for each in problems() if "cannot reach" in each.what]
