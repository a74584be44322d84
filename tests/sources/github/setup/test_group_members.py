"""Allowed lists that follow a group."""

import pytest
from click.testing import CliRunner

from panel.accounts import create_token
from policy import versions
from policy.standing import standing_of
from superagent.cli import main
from superagent.ops.configuration.config_file import BadConfiguration
from superagent.ops.configuration.export import as_toml
from tests.support.system_problems import problems
from tests.support.world import configure


def is_listed(user):
    policy = versions.current().policy
    return standing_of(policy, "widgets", actor_id=str(user.id), name=user.login, is_bot=False).is_listed


def test_writers_are_synced_by_id_survive_an_apply_and_stand_while_a_sync_fails(world, client):
    world.as_app()
    bob, roles = world.github.user("bob"), world.repository.collaborators
    roles |= {world.github.user(f"writer-{number}"): "admin" for number in range(100)}
    roles |= {bob: "write", world.mallory: "triage"}
    configure('policy.sources.widgets.sync = "writers"')
    world.work()
    assert (is_listed(bob), is_listed(world.mallory)) == (True, False)

    version = versions.current().number
    world.github.rename(bob, "robert")
    world.github.rename(world.alice, "alicia")
    world.later()
    assert "bob" not in as_toml()
    assert configure(as_toml()).policy_version == version
    people = [bob, world.alice, world.github.user("bob"), world.github.user("alice")]
    assert list(map(is_listed, people)) == [True, True, False, False]

    world.request(by=bob)
    world.work("evals")
    del roles[bob]
    world.github.stall("GET", "/collaborators$", 0)  # the first page arrives
    world.github.fail("GET", "/collaborators$", times=None)
    for _ in range(3):
        world.later("short")
    [problem] = problems()
    assert ("cannot be synced" in problem.what, versions.current().number) == (True, version)

    world.github.clear_faults()
    token = {"Authorization": f"Bearer {create_token('ci')}"}
    assert client.post("/api/v1/sources/widgets/sync/", headers=token).status_code == 202
    assert client.post("/api/v1/sources/nothing/sync/", headers=token).status_code == 409
    world.work("short")
    assert (is_listed(bob), problems(), versions.current().number) == (False, [], version + 1)
    assert world.ticket.objections == ["sender_not_allowed"]


def test_team_is_synced_until_sync_is_turned_off(post, github, monkeypatch):
    monkeypatch.setattr(main, "_start", lambda: None)  # Django is running already
    github.team("acme/core").extend([bob := github.user("bob"), github.agent, github.user("ci[bot]")])
    configure('policy.sources.widgets.sync = "team:acme/core"')
    assert CliRunner().invoke(main.sync, ["widgets"]).output.endswith("group: 1.\n")
    assert is_listed(bob)
    configure('policy.sources.widgets.sync = ""')
    assert not is_listed(bob)
    refused = CliRunner().invoke(main.sync, ["widgets"])
    assert (refused.exit_code, "sync is not set" in refused.output) == (1, True)
    for line in ['sync = "chat:oc_1"', 'sync = "team:acme/../x"', 'synced = {1 = "mallory"}']:
        with pytest.raises(BadConfiguration, match=r"policy\.sources\.widgets\.sync"):
            configure(f"policy.sources.widgets.{line}")
