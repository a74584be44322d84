import json

import pytest

from superagent.demo.configuration import github_tables
from superagent.demo.standins.feishu import Answer, sealed
from tests.support.feishu_team import Team
from tests.support.world import configure


@pytest.fixture
def team(world, feishu):
    """With a server and workers, which have already looked up the bot and the members."""
    team = Team(feishu).install(world.url)
    world.work("short")
    return team


@pytest.fixture
def post(client):
    def post(body, headers=None, path="/webhooks/feishu/chat/"):
        data = body if isinstance(body, bytes) else json.dumps(body)
        return client.post(path, data, content_type="application/json", headers=headers)

    return post


@pytest.fixture
def heard(db, post, github, feishu, monkeypatch):
    """A team whose events are stored, and no more: the quick way to test intake."""
    configure(github_tables(github))
    team = Team(feishu).install()
    team.set(bot_open_id=feishu.bot.id)

    def deliver(payload):
        reply = post(*sealed(payload, feishu.encrypt_key))
        return Answer(reply.status_code, reply.json())

    monkeypatch.setattr(feishu, "deliver", deliver)
    return team
