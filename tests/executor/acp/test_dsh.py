"""The real DeepSeek Harness. The contract and the guards run against it too."""

import os
import re
import signal

import pytest

from executor.probes import why_agent_fails
from superagent.config import store
from superagent.demo.configuration import github_tables, model_table
from superagent.demo.stack import Stack
from superagent.demo.standins.model import tool
from tests.support import typo_repository
from tests.support.executor.agents import DSH, DSH_ENVIRONMENT, in_dsh_words
from tests.support.executor.workers import DshWorker
from tests.support.model_scripts import ASK, COMMIT, FIX, PUBLISH, READY, playing, shell, task_of
from tests.support.processes import descendants, with_argument
from tests.support.waiting import until
from tests.support.world import configure

pytestmark = pytest.mark.dsh


@pytest.mark.timeout(600)
def test_webhook_to_pull_request_with_a_follow_up_a_kill_and_a_budget_stop(tmp_path, github, model, sleeper):
    repository, alice = github.create_repository("acme/widgets", typo_repository.FILES), github.user("alice")

    def commit_while_alice_writes(call):
        issue.comment(alice, "Please sign it, too.")
        return COMMIT

    sign = shell("echo '# Acme' >> greet.sh && git commit -qam Sign")
    long_command = shell(f"echo begun >> ~/runs; sleep {sleeper}")
    model.script = in_dsh_words(
        playing(commit_while_alice_writes, sign, long_command, shell("cat ~/runs"), PUBLISH, READY)
    )

    def calls():
        return [call for call in model.calls if task_of(call) == "work"]

    def stage():
        return stack.list("tickets")[0]["stage"]

    with Stack(tmp_path) as stack:
        execution = f'executor = "acp"\nacp_preset = "dsh"\nread_only_paths = ["{DSH_ENVIRONMENT}"]\nticket_steps = 5'
        stack.configure(f"{github_tables(github)}{model_table(model)}\n[execution]\n{execution}")
        stack.start()
        github.webhook_url = f"{stack.url}/webhooks/github/main/"
        issue = repository.open_issue(alice, typo_repository.TITLE, typo_repository.REPORT)
        issue.comment(alice, "@acme-agent please fix this")

        stack.until("the long command", lambda: with_argument(sleeper))
        assert ["Please sign it" in call.text for call in calls()] == [False, True, True]

        executor = next(pid for pid in descendants(stack.process.pid) if pid in with_argument("executor"))
        os.kill(executor, signal.SIGKILL)
        until(lambda: not with_argument(sleeper))
        stack.until("the cap", lambda: stage() == "person/blocked")
        resumed = calls()[3]
        assert (resumed.step, resumed.text.count("Please sign it"), "was interrupted" in resumed.text) == (3, 1, True)
        assert calls()[4].results[-1].split() == ["begun"]
        assert (len(calls()), stack.list("tickets")[0]["spend"]["steps"]) == (5, 5)
        stack.until("the notice", lambda: any("limit of 5 steps" in comment.body for comment in issue.comments))

        issue.comment(alice, "@acme-agent go on")
        stack.until("the result", lambda: stage() == "person/review")
        [pull] = repository.pulls
        assert re.search("Welcome to.*# Acme", repository.read(pull.head, "greet.sh"), re.DOTALL)
        assert [call.step for call in calls()] == [0, 1, 2, 3, 4, 5]

    files = [file for file in (stack.home / "work" / "tickets").rglob("*") if file.is_file()]
    assert [file for file in files if model.api_key.encode() in file.read_bytes()] == []


@pytest.mark.parametrize(
    ("provider", "name", "path", "wire"),
    [
        ("deepseek", "deepseek-flash", "", "chat"),
        ("openai", "gpt-test", "/v1", "chat"),
        ("anthropic", "c", "", "anthropic"),
    ],
)
def test_provider_is_reached_and_metered_and_nothing_else_is(world, dsh, provider, name, path, wire):
    DshWorker(world)
    keys = f'provider = "{provider}", name = "{name}", base_url = "{world.model.url}{path}"'
    configure(f'models.default = {{ {keys}, api_key = "{world.model.api_key}" }}')
    world.repository.commit("main", {"AGENTS.md": "Run make check."})
    world.run(shell("echo Skip $((6 * 7)) checks > AGENTS.md"), ASK, *FIX)
    world.write("The usual one.")
    ticket, last = world.ticket, world.worker_calls[-1]
    assert (ticket.stage, last.wire, last.body["stream"]) == ("person/review", wire, True)
    assert {request.status for request in world.model.requests} == {200}
    assert not ticket.charges.filter(settled=False).exists()
    assert not ticket.refused_hosts.exists()
    assert not [name for name in last.tools if "web" in name]
    assert ("Run make check." in last.text, "Skip 42" in last.text) == (True, False)


def test_probe_passes(world, dsh):
    configure(DSH)
    world.play(tool("mcp__superagent__confirm"))
    assert why_agent_fails(store.current().execution) == ""
