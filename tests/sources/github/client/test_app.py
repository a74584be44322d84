"""The agent as a GitHub App."""

from datetime import timedelta

import pytest
from django.db.models import F

from sources.github.client import lost_access
from sources.github.client.token_permissions import TokenUse
from sources.github.payloads.objects import Post
from superagent.config.models import IssuedSecret
from superagent.config.redaction import redact
from superagent.core.ports.failures import RetryLater
from superagent.demo.configuration import app_table, github_tables
from superagent.ops.configuration.config_file import BadConfiguration
from tests.support.github.api_client import COMMENTS, api
from tests.support.model_scripts import ANSWER
from tests.support.system_problems import problems
from tests.support.world import configure, in_thread


@pytest.mark.slow
def test_app_on_an_enterprise_server_pushes_61_minutes_into_a_turn_with_a_fresh_narrow_token(world):
    app = world.as_app()
    app.installations[0].repositories.append(world.github.create_repository("acme/other", {}))
    configure(f'github.main.api_url = "{world.github.become_enterprise()}"')
    script, aged = world.model.script, []

    def slowly(call):
        if world.worker_calls and not aged:
            aged.extend(app.tokens)
            app.let_pass(timedelta(minutes=61))
            in_thread(lambda: IssuedSecret.objects.update(expires_at=F("expires_at") - timedelta(minutes=61)))
        return script(call)

    world.model.script = slowly
    world.request()
    world.work()

    [pull] = world.repository.pulls
    assert (pull.user.login, world.ticket.stage) == ("acme-agent[bot]", "person/review")
    author = world.repository.bare.git("log", "-1", "--format=%an %ae", pull.head).strip()
    assert author == f"acme-agent[bot] {app.bot.id}+acme-agent[bot]@users.noreply.127.0.0.1"
    assert all(token.repositories == [world.repository] for token in app.tokens)
    assert {"contents": "read"} in [token.permissions for token in aged]
    [pusher] = [token for token in app.tokens if token.permissions == {"contents": "write"}]
    assert pusher not in aged
    assert not [each for each in world.github.requests if each.status == 401 and each.path.startswith("/api/")]
    assert redact(f"oops {pusher.value}") == "oops [redacted]"

    forge = world.ticket.mandate.forge()
    pull.draft = True
    forge._api.mutate("markPullRequestReadyForReview", pullRequestId=pull.node_id)
    assert not pull.draft
    app.tokens.clear()  # revoked before their time
    assert forge.is_private() is False


@pytest.mark.slow
def test_suspension_and_uninstalling_are_one_problem_each_and_the_work_goes_on_afterwards(world):
    app = world.as_app()
    [installation] = app.installations
    world.play(ANSWER)
    world.work()
    world.accept()
    installation.suspended = True
    world.github.announce(installation, "suspend")
    for _ in range(4):
        world.later("short")
    [problem] = problems()
    assert ("suspended for acme" in problem.what, "Unsuspend" in problem.remedy) == (True, True)

    app.installations.clear()
    world.later("short")
    [problem] = problems()
    assert "not installed on acme/widgets" in problem.what

    app.install(world.repository)
    world.later()
    assert (problems(), world.ticket.outcome, len(world.said)) == ([], "completed", 1)


@pytest.fixture
def app(post, redis_server, github, issue):
    """It holds a token for the repository."""
    configure(app_table(app := github.create_app(issue.repository)))
    api().repository_name()
    return app


@pytest.mark.parametrize("old_token_reads", [False, True], ids=["private", "public"])
def test_transfer_to_another_installation_is_followed_with_that_ones_tokens(app, issue, old_token_reads):
    api().token(TokenUse.PUSH)
    issue.repository.move("globex/widgets")
    new = app.install(issue.repository)
    old = app.installations.pop(0)
    if not old_token_reads:
        old.repositories.clear()
    app.installations.append(old)
    api().write(Post, "POST", COMMENTS, body="Hello")
    assert (len(issue.comments), app.token(api().token(TokenUse.PUSH)).installation) == (1, new)
    assert not list(lost_access.troubles())


def test_write_waits_when_the_app_is_taken_off_a_repository_that_it_can_still_read(app, github):
    writer = api()
    writer.repository_name()
    app.installations[0].repositories.clear()
    github.fail("POST", "/comments$", 403, message="Resource not accessible by integration")
    with pytest.raises(RetryLater, match="not installed on acme/widgets"):
        writer.write(Post, "POST", COMMENTS, body="Hello")


def test_key_that_github_no_longer_accepts_is_a_problem_with_its_remedy(app):
    configure(f"github.main.app_id = {app.id + 1}")
    with pytest.raises(RetryLater):
        api().repository_name()
    assert ["private_key" in each.remedy for each in lost_access.troubles()] == [True]


@pytest.mark.parametrize(
    ("keys", "error"),
    [
        ("app_id = 1", "token: give either"),
        ('token = ""', "token: is required, unless"),
        ('token = ""\napp_id = 1', "private_key: is required with app_id"),
        ('private_key = "app.pem"', "private_key: must be the RSA key"),
    ],
)
def test_account_has_either_a_token_or_an_app(db, github, keys, error):
    configure(github_tables(github))
    with pytest.raises(BadConfiguration, match=f"github.main.{error}"):
        configure(f"[github.main]\n{keys}")
