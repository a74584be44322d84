"""The App against a GitHub server that someone else wrote."""

import json
import os
import socket
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest

from sources.github.client.api import Api
from sources.github.payloads.objects import Created
from sources.github.settings import settings_of
from superagent.core.ports.channel import Outgoing
from superagent.core.threads.models import Source
from superagent.demo.configuration import app_table, github_tables
from tests.support.waiting import until
from tests.support.world import configure

pytestmark = pytest.mark.contract


@pytest.fixture
def app(github):
    """The stand-in's App, of which only the id and the key are used."""
    app = github.create_app()
    app.id = 12345
    return app


@pytest.fixture
def emulate(app, tmp_path):
    installation = {"installation_id": 100, "account": "acme", "repository_selection": "all"}
    described = {"app_id": app.id, "slug": "emulated-agent", "name": "Agent", "private_key": app.private_key}
    seed = {
        "orgs": [{"login": "acme"}],
        "repos": [{"owner": "acme", "name": "widgets", "auto_init": True}],
        "apps": [described | {"permissions": app.permissions, "installations": [installation]}],
    }
    (tmp_path / "seed.json").write_text(json.dumps({"github": seed}))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, log = f"http://127.0.0.1:{port}", tmp_path / "emulate.log"
    program = Path(os.environ["NODE_MODULES"], ".bin/emulate")
    options = ["--service=github", "--host=127.0.0.1", f"--port={port}", "--seed=seed.json", f"--base-url={url}"]
    with (
        log.open("wb") as output,
        subprocess.Popen([program, "start", *options], cwd=tmp_path, stdout=output) as server,
    ):
        try:
            until(lambda: url in log.read_text() or server.poll() is not None)
            yield url
        finally:
            server.kill()


def test_app_authenticates_comments_and_finds_its_comment(db, github, app, emulate):
    configure(github_tables(github))
    configure(f'{app_table(app)}api_url = "{emulate}"')
    source = Source.objects.get(name="widgets")
    source.port.connect("widgets")
    source.refresh_from_db()
    assert source.state["login"] == "emulated-agent"

    Api(settings_of("widgets")[1]).write(Created, "POST", "/repos/acme/widgets/issues", title="Typo")
    channel = source.port.channel("widgets", "acme/widgets#1")
    message = Outgoing(text="On it.", key="0" * 32, may_mention=frozenset())
    assert channel.find(message, datetime.now(UTC)) is None
    address = channel.send(message)
    assert channel.find(message, datetime.now(UTC)) == address
    assert not github.requests
