"""The issue behind a past fix is read as it stood before the fix."""

from datetime import UTC, datetime, timedelta

import pytest

from sources.github.forge.forge import GitHubForge
from sources.github.forge.past_requests import LONGEST_COMMENT, MOST_COMMENTS
from superagent.core.ports.failures import Refused, RetryLater
from superagent.core.ports.forge import PastRequest, Workplace, request_behind
from superagent.core.threads.models import Source, Thread
from superagent.demo.configuration import github_tables
from superagent.demo.standins.github.site import stamp
from tests.support.world import configure

FIXED = datetime(2024, 5, 10, tzinfo=UTC)


def day(number):
    """The time so many days after the fix."""
    return FIXED + timedelta(days=number)


@pytest.fixture
def repository(db, github):
    configure(github_tables(github))
    return github.create_repository("acme/widgets")


@pytest.fixture
def opened(repository, alice):
    def opened(title, body="", at=-9):
        issue = repository.open_issue(alice, title, body)
        issue.created_at = issue.updated_at = stamp(day(at))
        return issue

    return opened


@pytest.fixture
def issue(opened):
    return opened("It crashes", "On empty input.")


def behind(message="Fixes #1"):
    return request_behind(GitHubForge(Workplace("widgets", "acme/widgets")), message, FIXED)


def close(issue, at):
    issue.state, issue.closed_at, issue.updated_at = "closed", stamp(at), stamp(at)


def test_message_leads_to_the_issue_that_it_settles(issue, opened, repository, alice):
    opened("Another")
    opened("Reported after the fix", at=1)
    for branch, body in (("four", "Guards the loop. Closes #1"), ("five", "Guards the loop, unlike `fixes #2`.")):
        repository.commit(branch, {"a": branch})
        repository.open_pull(alice, "Guard the loop", body, head=branch).created_at = stamp(day(-1))
    expected = {
        "Guard the loop\n\n    Fixes #1": 1,
        f"Resolves: {issue.html_url}": 1,
        "closes GH-2, see #1": 2,
        "Fix ACME/Widgets#2": 2,
        "Fixes #3, fixes #99, fixes #4, fixes #2": 2,
        "Guard the loop (#4)": 1,
        "Guard the loop as in #2 (#4)\n\nMore words": 1,
        "Merge pull request #4 from alice/four": 1,
        "Guard the loop (#2)": 2,
        "Guard the loop for #2 (#5)": 2,
        "Guard the loop": None,
        "Guard the loop (#5)": None,
        "Guard the loop that #4 broke": None,
        "See #1 and #2": None,
        "Fixes #3, as in #1": None,
        "Fixes #4": None,
        "Fixes #99": None,
        "Fixes acme/gadgets#1": None,
    }
    found = {message: behind(message) for message in expected}
    assert {message: each and int(each.thread.partition("#")[2]) for message, each in found.items()} == expected


def test_only_what_people_had_written_before_the_fix_is_read(issue, github, alice):
    issue.edit(alice, title="It crashes at once", body="On empty input, always.", at=day(-8))
    issue.comment(alice, f"Here too, with {github.token}", at=day(-7)).edit(alice, f"With {github.token}", at=day(-6))
    issue.comment(github.agent, "I could look.", at=day(-5))
    issue.comment(github.user("stale[bot]"), "This is stale.", at=day(-4))
    issue.comment(alice, "Why?", at=day(-3)).edit(alice, "The loop needs a guard.", at=day(1))
    issue.comment(alice, "Guarded now.", at=FIXED)
    issue.edit(alice, title="The loop lacks a guard", body="Guard the loop.", at=day(2))
    issue.edit(alice, title="Solved", body="Guarded.", at=day(3))
    texts = ("It crashes at once", "On empty input, always.")
    assert behind() == PastRequest(*texts, issue.html_url, "acme/widgets#1", ("With [redacted]",))


def test_closing_changes_nothing_and_secrets_are_redacted(opened, github):
    close(opened(f"Leak of {github.token}", f"It logs {github.token}"), day(1))
    assert (behind().title, behind().text) == ("Leak of [redacted]", "It logs [redacted]")


@pytest.mark.parametrize("earlier", [[], [(stamp(day(-9)), None)]], ids=["cut off", "deleted"])
def test_body_whose_earlier_version_is_lost_is_no_request(issue, alice, earlier):
    issue.edit(alice, body="Guard the loop.", at=day(1))
    assert behind().text == "On empty input."
    issue.versions[:1] = earlier
    assert behind() is None


def test_sparse_server_is_trusted_unless_the_issue_changed_after_it_was_closed(issue, github, alice):
    github.fail("POST", "/graphql", 404, times=None)
    github.fail("GET", "/events$", 404, times=None)
    assert behind().text == "On empty input."
    issue.edit(alice, body="Guard the loop.", at=day(1))
    assert behind() is None
    issue.body = "On empty input."
    close(issue, day(2))
    assert (behind().title, behind().text) == ("It crashes", "On empty input.")
    issue.edit(alice, body="Guard the loop.", at=day(3))
    assert behind() is None


def test_comments_are_bounded(issue, alice):
    for _ in range(MOST_COMMENTS + 1):
        issue.add_comment(alice, "x" * (LONGEST_COMMENT + 1), at=day(-1))
    assert [len(each) for each in behind().comments] == [LONGEST_COMMENT] * MOST_COMMENTS


@pytest.mark.parametrize(
    ("method", "path", "status", "failure"),
    [("GET", "/issues/1$", 502, RetryLater), ("POST", "/graphql", 502, RetryLater), ("GET", "/1$", 403, Refused)],
)
def test_failure_is_not_taken_for_a_missing_issue(issue, github, method, path, status, failure):
    close(issue, day(1))
    github.fail(method, path, status, times=None)
    with pytest.raises(failure):
        behind()


def test_source_that_never_connected_is_only_read(issue, github, alice):
    configure('github.main.login = ""')
    assert "login" not in Source.objects.get().state
    issue.comment(github.agent, "I could look.", at=day(-1))
    issue.label(alice, "bug", at=day(-1))
    issue.assign(alice, alice, at=day(-1))
    close(issue, day(1))
    assert behind().comments == ()
    assert {each.method for each in github.requests if each.path != "/graphql"} == {"GET"}
    assert not Thread.objects.exists()


def test_forge_that_cannot_tell_has_no_request():
    assert request_behind(object(), "Fixes #1", FIXED) is None
