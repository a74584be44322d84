import sys

import pytest

from executor.acp.failures import AgentMissing
from executor.acp.program import find_program
from superagent.config import store
from superagent.config.schema import Execution, RepositorySettings
from superagent.ops.configuration.config_file import BadKeys
from tests.support.world import configure

SOURCE = """
github.main = { token = "a-token-for-tests" }
sources.widgets = { kind = "github", account = "main", repository = "acme/widgets", executor = "acp" }
"""


def chosen(everywhere, here):
    keys = Execution(**everywhere).agent_for(RepositorySettings(kind="github", **here))
    return keys and (keys.acp_preset or keys.acp_command)


def test_source_overrides_the_executor_and_the_agent():
    dsh = {"executor": "acp", "acp_preset": "dsh"}
    assert chosen({}, {}) is None
    assert chosen(dsh, {}) == chosen({}, dsh) == chosen({"acp_preset": "DSH"}, {"executor": "acp"}) == "dsh"
    assert chosen(dsh, {"acp_command": ["mine"]}) == ("mine",)
    assert chosen(dsh, {"executor": "builtin"}) is None
    assert chosen(dsh, {"executor": "", "acp_preset": ""}) == "dsh"


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("toml", "error"),
    [
        ('execution.executor = "acp"', "execution.executor: acp needs an agent"),
        (SOURCE, "sources.widgets.executor: acp needs an agent"),
        ('execution = { acp_preset = "dsh", acp_command = ["x"] }', "execution.acp_command: .*not both"),
        ('execution.acp_command = "my-agent --acp"', "execution.acp_command: must be a list"),
        ('execution.acp_preset = "other"', "execution.acp_preset: must be 'dsh'"),
    ],
)
def test_bad_choice_is_refused_by_its_key(toml, error):
    with pytest.raises(BadKeys, match=error):
        configure(toml)


@pytest.mark.django_db
def test_preset_can_be_replaced_by_a_command():
    configure('execution = { executor = "acp", acp_preset = "dsh" }')
    configure('execution = { acp_preset = "", acp_command = ["mine"] }')
    assert (store.current().execution.acp_preset, store.current().execution.acp_command) == (None, ("mine",))


def test_without_the_extra_the_remedy_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "acp", None)
    with pytest.raises(AgentMissing) as raised:
        find_program.find(Execution(acp_preset="dsh"), Execution())
    assert "`acp` extra" in raised.value.detail
