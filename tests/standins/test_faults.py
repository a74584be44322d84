import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from github import GithubException


@pytest.mark.parametrize(("after", "stored"), [(False, 0), (True, 1)])
def test_failure_comes_before_or_after_the_write_and_only_once(github, api, issue, after, stored):
    github.fail("POST", r"/comments$", status=502, after=after)
    with pytest.raises(GithubException, match="502"):
        api.get_issue(1).create_comment("First")
    assert len(issue.comments) == stored
    assert api.get_issue(1).create_comment("Second").body == "Second"


def test_lost_reply_leaves_the_pull_open(github, api, repo):
    repo.commit("fix", {"a": "1"})
    github.drop("POST", r"/pulls$", after=True)
    with pytest.raises(requests.ConnectionError):
        api.create_pull(base="main", head="fix", title="Fix")
    assert [each.title for each in api.get_pulls(head="acme:fix")] == ["Fix"]


def test_outage_lasts_until_cleared(github, api):
    github.fail("GET", "", status=429, times=None, headers={"Retry-After": "7"})
    for _ in range(2):
        with pytest.raises(GithubException) as refusal:
            list(api.get_pulls())
        assert refusal.value.headers["retry-after"] == "7"
    github.clear_faults()
    assert list(api.get_pulls()) == []


def test_stall_ends_when_the_server_stops(github, api):
    github.stall("GET", r"/pulls$", 60)
    with ThreadPoolExecutor() as pool:
        listing = pool.submit(lambda: list(api.get_pulls()))
        deadline = time.monotonic() + 5
        while not github.requests and time.monotonic() < deadline:
            time.sleep(0.005)
        assert not listing.done()
        github.stop()
        assert isinstance(listing.exception(timeout=5), requests.ConnectionError)
