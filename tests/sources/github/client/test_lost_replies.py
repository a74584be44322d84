"""Each kind of write takes effect, and its reply is lost. Nothing may then happen twice, or stay undone."""

import pytest

from superagent.core.effects.models import Effect
from superagent.demo.standins.github.merging import Protection
from superagent.demo.standins.model import tool
from superagent.ops.health import needs_a_person
from tests.support.github.app_manifest import begin
from tests.support.model_scripts import AMEND, COMMIT, FIX, PUBLISH, READY, about
from tests.support.world import reactions

WRITES = {
    "token": ("POST", "/access_tokens$", ""),
    "comment": ("POST", r"/issues/\d+/comments$", ""),
    "reaction": ("POST", "/reactions$", ""),
    "push": ("POST", "/git-receive-pack$", ""),
    "open": ("POST", "/pulls$", ""),
    "update": ("PATCH", r"/pulls/\d+$", ""),
    "mark ready": ("POST", "/graphql$", "markPullRequestReadyForReview"),
    "request review": ("POST", "/requested_reviewers$", ""),
    "inline reply": ("POST", "/replies$", ""),
    "reaction to a review": ("POST", "/graphql$", "addReaction"),
    "resolve": ("POST", "/graphql$", "resolveReviewThread"),
    "enable": ("POST", "/graphql$", "enablePullRequestAutoMerge"),
    "withdraw": ("POST", "/graphql$", "disablePullRequestAutoMerge"),
    "merge": ("PUT", "/merge$", ""),
    "make the App": ("POST", "/conversions$", ""),
}


@pytest.fixture(autouse=True)
def impatient_worker(monkeypatch):
    monkeypatch.setattr("executor.tools.publish.outcome.WAIT_SECONDS", 0)


def lose(github, *kinds):
    for method, path, words in map(WRITES.get, kinds):
        github.drop(method, path, after=True, containing=words)


def attempts(github, kind):
    """The status of each, which is None where the reply was lost."""
    return [each.status for each in github.requests_to(*WRITES[kind])]


def recover(world):
    world.work()
    for _ in WRITES:
        if Effect.objects.filter(state="pending").exists():
            world.later()
    assert not Effect.objects.filter(state__in=["pending", "failed"]).exists()


@pytest.mark.slow
def test_token_reaction_push_opening_update_readiness_review_request_and_comment(world):
    app, github = world.as_app(), world.github
    world.repository.collaborators[world.alice] = "write"
    world.play(COMMIT, tool("publish", title="Draft", body="", draft=True), PUBLISH, READY)
    request = world.request()
    world.work("evals", "turns")
    lose(github, "token", "reaction", "push", "open", "update", "mark ready", "request review", "comment")
    recover(world)

    [pull], [comment] = world.repository.pulls, [each for each in world.issue.comments if each.user == app.bot]
    assert (pull.title, pull.draft, pull.requested_reviewers) == ("Fix the typo", False, [world.alice])
    assert (pull.html_url in comment.body, world.ticket.stage) == (True, "person/review")
    for kind in ("open", "update", "mark ready", "request review", "comment"):
        assert attempts(github, kind) == [None], kind
    # These are sent again, and GitHub makes nothing new of them.
    assert (attempts(github, "reaction"), reactions(request)) == ([None, 200], ["eyes"])
    assert None in attempts(github, "token")
    assert None in attempts(github, "push")
    assert world.repository.bare.git("rev-list", "--count", f"main..{pull.head}").strip() == "1"
    assert sorted(world.repository.branches()) == ["main", pull.head]


@pytest.mark.slow
def test_inline_reply_resolving_and_a_reaction_to_a_review(world):
    decline, resolve = about("Rename it.", "reply", text="It is public."), about("Explain.", "resolve_review_thread")
    world.run(*FIX, AMEND, PUBLISH, decline, resolve, READY)
    [pull] = world.repository.pulls
    lose(world.github, "inline reply", "resolve", "reaction to a review")
    review = pull.review(
        world.alice, "COMMENTED", comments=[("greet.sh", 1, "Rename it."), ("greet.sh", 2, "Explain.")]
    )
    recover(world)
    assert [(len(each.replies), each.resolved) for each in review.comments] == [(1, False), (0, True)]
    assert (attempts(world.github, "inline reply"), attempts(world.github, "resolve")) == ([None], [None])

    stop = pull.review(world.alice, "COMMENTED", "@acme-agent stop")
    recover(world)
    assert (attempts(world.github, "reaction to a review"), reactions(stop)) == ([None, 200], ["+1"])


@pytest.mark.slow
def test_enabling_withdrawing_and_merging(world, merger):
    world.repository.protection = Protection(checks=["tests"])
    world.run(*FIX)
    [pull], github = world.repository.pulls, world.github
    lose(github, "enable", "withdraw", "merge")
    approval = pull.review(world.alice, "APPROVED")
    recover(world)
    assert (pull.auto_merge_by, attempts(github, "enable")) == (merger, [None])

    github.deliver(approval.dismiss(world.alice))
    recover(world)
    assert (pull.auto_merge_by, attempts(github, "withdraw")) == (None, [None])

    world.repository.ci.run(pull.head_sha, "tests", "success")
    pull.review(world.alice, "APPROVED")
    recover(world)
    assert (pull.merged_by, attempts(github, "merge"), world.ticket.outcome) == (merger, [None], "merged")
    assert (needs_a_person.needs(), len(world.said)) == ([], 1)


def test_making_the_app(github, admin_client, settings):
    settings.PUBLIC_URL = "https://agent.example"
    manifest, state = begin(admin_client, github)
    lose(github, "make the App")
    page = admin_client.get(manifest["redirect_url"], {"code": github.confirm_manifest(manifest), "state": state})
    assert (page.status_code, attempts(github, "make the App")) == (502, [None])


@pytest.mark.slow
def test_pull_request_that_is_closed_before_the_retry_is_not_opened_again(world):
    lose(world.github, "open")
    world.run(*FIX)
    world.github.deliver(world.repository.pulls[0].set_state("closed", world.alice))
    recover(world)
    assert (attempts(world.github, "open"), world.ticket.outcome) == ([None], "closed")


@pytest.mark.slow
def test_reviewer_who_answers_before_the_retry_is_not_asked_again(world):
    world.repository.collaborators[world.alice] = "write"
    lose(world.github, "request review")
    world.run(*FIX)
    [pull] = world.repository.pulls
    pull.add_review(world.alice, "APPROVED")
    recover(world)
    assert (attempts(world.github, "request review"), pull.requested_reviewers) == ([None], [])
