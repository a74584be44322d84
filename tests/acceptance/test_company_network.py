"""Real processes whose only way out is a proxy that wants a password, under a private certificate authority."""

import subprocess

import pytest

from superagent.demo.configuration import github_tables, model_table
from superagent.demo.stack import StackError
from superagent.demo.standins.feishu.connections import Connections
from tests.support import typo_repository
from tests.support.company_network import ENCODED_LOGIN
from tests.support.environment.registry_servers import RegistryServer
from tests.support.feishu_team import Team
from tests.support.model_scripts import FIX, playing, shell

pytestmark = pytest.mark.slow

SPELLINGS = ("p@ss", "p%40ss", ENCODED_LOGIN[:20])


@pytest.fixture
def behind(stack, company, github, model):
    """The installation, with a configuration that has only names which nobody but the proxy knows."""
    company.publish_github(github)
    model.url = company.publish("model", model.url)
    stack.environment |= company.variables() | {"no_proxy": "", "NO_PROXY": ""}
    stack.environment["RES_OPTIONS"] = "attempts:0"  # no name server is asked
    yield stack
    stack.stop()


def doctor(stack, **variables):
    return subprocess.run(stack.command("doctor"), env=stack.environment | variables, capture_output=True, text=True)


def test_request_becomes_a_pull_request_with_its_dependency_downloaded(behind, company, github, model):
    with RegistryServer() as registry:
        registry.url = company.publish("packages", registry.url)
        for name in ("left-pad", "right-pad"):
            registry.add_wheel(name)
        repository = github.create_repository(
            "acme/widgets", typo_repository.FILES | {"requirements.txt": "left-pad\n"}
        )
        use = "uv pip install -q right-pad && python -c 'import left_pad, right_pad; print(\"PAD\" * 2)'"
        model.script = playing(shell(f"{use}; env; cat /proc/*/environ"), *FIX)
        table = f'[registries.python]\nurl = "{registry.url}/simple/"'
        behind.configure(github_tables(github) + model_table(model) + table)
        behind.start()
        github.webhook_url = f"{behind.url}/webhooks/github/main/"

        alice = github.user("alice")
        repository.open_issue(alice, typo_repository.TITLE).comment(alice, "@acme-agent please fix this")
        behind.until("the pull request", lambda: repository.pulls)

    assert "Welcome" in repository.read(repository.pulls[0].head, "greet.sh")
    read = model.calls[-1].text
    assert ("PADPAD" in read, "[redacted]" in read.partition("PADPAD")[2]) == (True, False)
    assert set(company.seen) == {"github.acme.test", "model.acme.test", "packages.acme.test"}
    assert not any(each in read + behind.log.read_text() for each in SPELLINGS)


def test_doctor_tells_a_wrong_password_and_a_missing_authority(behind, company, github, model):
    github.create_repository("acme/widgets", typo_repository.FILES)
    behind.configure(github_tables(github) + model_table(model))
    for variables, remedy in [
        ({"https_proxy": company.address(password="p@ss is wrong")}, "percent-encoded"),
        ({"SUPERAGENT_CA_FILE": ""}, "set SUPERAGENT_CA_FILE"),
    ]:
        done = doctor(behind, **variables)
        told = {line.split()[1] for line in done.stdout.splitlines() if remedy in line}
        assert {"model:", "GitHub:"} <= told, done.stdout + done.stderr
        assert not any(each in done.stdout + done.stderr for each in (*SPELLINGS, "Traceback"))
    with pytest.raises(StackError, match=r"^Error: https_proxy: must have a port"):
        behind.run("status", https_proxy="me:secret@proxy:99999")


def test_feishu_is_heard_and_answered_through_a_socks_proxy(behind, company, github, model, feishu, monkeypatch):
    feishu.connections = Connections()
    path = "/" + feishu.connections.url.split("/", 3)[3]
    monkeypatch.setattr(Connections, "url", company.publish("events", feishu.connections.url, "wss") + path)
    feishu.url = company.publish("feishu", feishu.url)
    team, model.script = Team(feishu), playing(*FIX)
    github.create_repository("acme/widgets", typo_repository.FILES)
    behind.environment |= company.variables("socks5")
    behind.configure(github_tables(github) + model_table(model) + team.tables)
    behind.configure('sources.chat.transport = "websocket"')
    behind.start()
    behind.until("the connection", lambda: feishu.is_connected)
    team.ask("@agent please fix the typo")
    assert "/pull/" in behind.until("the reply", lambda: team.said)[0]
    assert {"feishu.acme.test", "events.acme.test"} <= set(company.seen)
