import re
from pathlib import Path

import pytest

from superagent.demo.standins.feishu.tenant import SCOPES
from superagent.ops.configuration.config_file import BadConfiguration
from superagent.ops.configuration.export import as_toml
from tests.support.world import configure

TWIN = """
sources.chat = { transport = "websocket", app_id = "cli_1", domain = "https://open.feishu.cn" }
sources.twin = { kind = "feishu", transport = "websocket", app_id = "cli_1", app_secret = "s", works_on = "widgets" }
"""


def test_mistakes_are_refused_with_their_key(heard):
    mistakes = {
        'sources.chat.works_on = "chat"': "chat.works_on: must name a Source that is a repository; there are: widgets",
        'sources.chat.chats = [{ id = "oc_1", works_on = "x" }]': "chats[0].works_on: must name a Source",
        'sources.chat.chats = [{ id = "oc_1" }, { id = "oc_1" }]': "chats[1].id: oc_1 is listed twice",
        'sources.chat.chats = [{ id = "Our team" }]': "chats[0].id: must be an id as Feishu gives it",
        'sources.chat.chats = [{ id = "direct" }]': "chats[0].id: must be a chat's id",
        'sources.chat.verification_token = ""': "verification_token: is required, unless",
        'sources.chat.app_secret = ""': "app_secret: is required",
        'sources.chat.domain = "open.feishu.cn"': "domain: must be an address",
        'policy.sources.chat.sync = "writers"': 'sync: must be "chat:ID"',
        "policy.sources.chat.admission.oc_unlisted = {}": "admission.oc_unlisted: unknown key",
        TWIN: "sources.twin.app_id: the Source chat already has this app's long connection",
    }
    for toml, cause in mistakes.items():
        with pytest.raises(BadConfiguration, match=re.escape(cause)):
            configure(toml)


def test_export_has_no_secret_and_can_be_applied(heard):
    exported = as_toml()
    assert heard.group.id in exported
    assert heard.feishu.tenant.app_secret not in exported
    assert heard.feishu.verification_token not in exported
    configure(exported)
    assert heard.ask().answer["outcome"] == "stored"


def test_docs_list_the_scopes_with_which_these_tests_run():
    page = (Path(__file__).parents[3] / "docs" / "reference" / "feishu.md").read_text()
    assert set(re.findall(r"`((?:im|contact):[\w.:]+)`", page)) == SCOPES
