"""Feishu against real processes. The long connection loads the whole SDK, so these are slow."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from superagent.demo.configuration import github_tables, model_table
from tests.support import typo_repository
from tests.support.feishu_team import Team
from tests.support.model_scripts import FIX, playing
from tests.support.waiting import until

pytestmark = pytest.mark.slow

WEBSOCKET = 'sources.chat.transport = "websocket"'


@pytest.fixture
def team(stack, github, model, feishu):
    team = Team(feishu)
    stack.configure(github_tables(github) + model_table(model) + team.tables)
    return team


def children_of(process):
    pids = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    return {int(pid): Path(f"/proc/{pid}/cmdline").read_text().split("\0") for pid in pids}


def test_serve_holds_the_long_connection_only_while_a_source_needs_it(stack, github, model, feishu, team):
    model.script = playing(*FIX)
    repository = github.create_repository("acme/widgets", typo_repository.FILES)
    stack.start()
    assert not any("feishu" in command for command in children_of(stack.process).values())

    stack.configure(WEBSOCKET + "\nsources.chat.poll_seconds = 3600")
    stack.until("the connection", lambda: feishu.is_connected)
    assert feishu.deliver(feishu.event("im.chat.updated_v9", {})).status == 200
    request = team.ask("@agent please fix the typo" + " now" * 3000)  # it comes in several frames
    assert feishu.deliver(feishu.event_of(request)).status == 200
    (reply,) = stack.until("the reply", lambda: team.said)
    assert reply.endswith(f"/pull/{repository.pulls[0].number}")
    assert [each["event"] for each in stack.list("deliveries")][-1] == "im.chat.updated_v9"
    assert "long connection" not in stack.run("status")

    feishu.stall("POST", "/ws/endpoint", 600)
    feishu.connections.hang_up()
    request.reply(team.alice, "@agent 停止")
    feishu.clear_faults()
    stack.until("the missed stop", lambda: stack.list("tickets")[0]["outcome"] == "stopped")
    assert (len(stack.list("triggers")), len(team.said)) == (2, 1)

    stack.configure('sources.chat.transport = "webhook"')
    stack.until("the connection to end", lambda: not feishu.is_connected)
    assert feishu.connections.ticket not in stack.log.read_text()


def test_role_by_itself_shows_a_refusal_and_takes_a_new_secret(stack, shared_redis, feishu, team):
    stack.configure(WEBSOCKET + '\nsources.chat.app_secret = "not the secret"')
    assert "Start one with: superagent feishu" in stack.run("status")
    with subprocess.Popen(stack.command("feishu"), env=stack.environment) as role:
        try:
            until(lambda: "Check app_id and app_secret" in stack.run("status"), 120)
            stack.configure(f'sources.chat.app_secret = "{feishu.tenant.app_secret}"')
            until(lambda: feishu.is_connected, 120)
        finally:
            role.terminate()
    assert role.returncode == 0
    until(lambda: not feishu.is_connected)


def test_restart_catches_up_and_a_late_repeat_is_one_trigger(stack, feishu, team):
    stack.configure(f'[sources.chat]\npoll_seconds = 3600\nbot_open_id = "{feishu.bot.id}"')
    stack.start()
    feishu.webhook_url = f"{stack.url}/webhooks/feishu/chat/"
    first = team.group.say(team.mallory, "@agent hello")
    stack.until("the first poll", lambda: any(each.path.endswith("/messages") for each in feishu.requests))
    stack.stop()

    feishu.webhook_url = None
    team.group.say(team.mallory, "@agent anyone there?")
    stack.start()
    stack.until("the catch-up", lambda: len(stack.list("triggers")) == 2)
    feishu.webhook_url = f"{stack.url}/webhooks/feishu/chat/"
    assert feishu.deliver(feishu.event_of(first)).body["outcome"] == "duplicate"

    feishu.webhook_url = None
    team.group.say(team.mallory, "@agent and now?")
    [web] = [pid for pid, command in children_of(stack.process).items() if "web" in command]
    os.kill(web, signal.SIGTERM)
    until(lambda: web not in children_of(stack.process))
    stack.until("the web role's catch-up", lambda: len(stack.list("triggers")) == 3)
