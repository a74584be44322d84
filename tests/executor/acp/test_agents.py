"""What is particular to an outside agent: how it is chosen, how it takes a conversation up, and how it fails."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from executor.probes import why_agent_fails
from panel.display.transcript import passages
from superagent.config import store
from superagent.demo.standins.model import Reply, in_order, say, tool
from tests.support.executor.agents import DSH, running, scripted_agent
from tests.support.model_scripts import ANSWER, ASK, COMMIT, FIX, PUBLISH, READY, shell
from tests.support.world import configure

NOTES = "I have committed the fix, and asked about the spelling."
HELLO = """read line; echo '{"jsonrpc": "2.0", "id": 0, "result": {"protocolVersion": %s}}'"""
SESSION = f"""{HELLO % 1}; read line; echo '{{"jsonrpc": "2.0", "id": 1, "result": {{"sessionId": "a"}}}}'; read line"""
CHATTER = """{"jsonrpc": "2.0", "method": "session/update", "params": {"update": {"sessionUpdate": "%s", %s}}}"""
LEAST = """
import json, subprocess, sys

def line(**message):
    return json.dumps({"jsonrpc": "2.0", **message}) + "\\n"

for request in map(json.loads, sys.stdin):
    if request["method"] == "session/new":
        [server] = request["params"]["mcpServers"]
    if request["method"] == "session/prompt":
        report = {"name": "report", "arguments": {"status": "ready", "summary": "It is forty-two."}}
        asked = line(id=1, method="initialize", params={"protocolVersion": "2024-11-05"})
        asked += line(method="notifications/initialized") + line(id=2, method="tools/call", params=report)
        print(subprocess.check_output([server["command"], *server["args"]], input=asked, text=True), file=sys.stderr)
    result = {"protocolVersion": 1, "sessionId": "a", "stopReason": "end_turn"}
    print(line(id=request.get("id"), result=result), flush=True)
"""


def bash(script):
    return running("bash", "-c", script)


def forever(kind, fields):
    return bash(f"{SESSION}; while true; do echo '{CHATTER % (kind, fields)}'; done")


def summarising(*steps):
    """A model that takes these steps in a new conversation."""
    return [lambda call: in_order(*steps)(call) if call.tools else say(NOTES)] * 10


@pytest.mark.slow
def test_agent_with_no_capability_and_no_model_that_asks_its_tools_in_one_go_is_heard(world):
    configure(running(str(Path(sys.executable).resolve()), "-I", "-S", "-c", LEAST))
    assert world.run().outcome == "completed"
    assert ["forty-two" in text for text in world.said] == [True]


@pytest.mark.slow
def test_call_of_our_tool_is_shown_after_the_words_that_it_overtook(world, monkeypatch):
    monkeypatch.setattr("executor.acp.hang_detection.OVERTAKING_SECONDS", 30)
    configure(scripted_agent("late"))
    ticket = world.run(*[Reply("On it.", step.tool_calls) for step in FIX])
    assert [each.kind for each in passages(ticket.history.order_by("id"))] == ["input", *["said", "call", "result"] * 3]


@pytest.mark.slow
def test_agent_that_loads_its_conversation_does_not_tell_it_twice(world):
    configure(scripted_agent("load"))
    world.run(ASK, *FIX)
    world.write("The usual one.")
    assert (world.ticket.stage, [call.step for call in world.worker_calls]) == ("person/review", [0, 1, 2, 3])
    assert not world.ticket.history.filter(message__contains="said before").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (scripted_agent("never"), ""),
        (scripted_agent(), "lost"),
        ('execution.executor = "builtin"', scripted_agent()),
        (scripted_agent(), 'execution.executor = "builtin"'),
    ],
    ids=["it cannot resume", "its files are lost", "from the built-in worker", "to the built-in worker"],
)
def test_conversation_that_cannot_be_taken_up_starts_again_from_a_summary(world, settings, before, after):
    configure(before)
    world.run(COMMIT, PUBLISH, ASK)
    shutil.rmtree(settings.WORK_DIRECTORY) if after == "lost" else configure(after)
    world.play(*summarising(READY))
    world.write("The usual one.")
    summary, first = world.worker_calls[3:]
    assert "git commit" in summary.text
    assert first.step == 0
    assert all(words in first.text for words in ["How to work:", "Your Mandate", NOTES, "The usual one."])
    assert world.ticket.stage == "person/review"


@pytest.mark.slow
def test_changed_instructions_reach_a_resumed_conversation(world):
    configure(scripted_agent())
    world.run(ASK, ANSWER)
    world.repository.commit("main", {"AGENTS.md": "Run make verify."})
    world.write("The usual one.")
    assert ["Run make verify." in call.text for call in world.worker_calls] == [False, True]


@pytest.mark.slow
def test_agent_that_ignores_a_cancellation_goes_on_and_gets_the_message_when_it_falls_silent(world, monkeypatch):
    monkeypatch.setattr("executor.acp.agent.CANCEL_SECONDS", 0.1)
    configure(scripted_agent("deaf"))
    world.run(lambda call: world.issue.comment(world.alice, "Mind the comma.") and shell("true"), say("Done."), ANSWER)
    assert ["Mind the comma." in call.text for call in world.worker_calls] == [False, False, True]
    assert world.ticket.outcome == "completed"


@pytest.mark.slow
def test_missing_agent_fails_the_ticket_once_and_a_reply_after_the_repair_goes_on(world):
    configure(running("no-such-agent", table="sources.widgets"))
    ticket = world.run(*FIX)
    assert (ticket.stage, ticket.assignments.count(), len(world.said)) == ("person/failed", 1, 1)
    assert "not installed" in world.said[0]
    assert re.search("read_only_paths.*no-such-agent: No such file", ticket.report.detail, re.DOTALL)
    configure(scripted_agent(table="sources.widgets"))
    world.write("@acme-agent it is installed now")
    assert world.ticket.stage == "person/review"


@pytest.mark.slow
def test_agent_that_crashes_fails_the_ticket_with_its_log_and_a_reply_resumes_it(world):
    configure(scripted_agent())
    crash = shell(f"echo out of {world.model.api_key} > /proc/$PPID/fd/2; kill -9 $PPID")
    ticket = world.run(crash, *FIX)
    assert (ticket.stage, "ended in the middle" in world.said[0]) == ("person/failed", True)
    assert ticket.report.detail == "Its exit code was 137.\nThe end of its log:\nout of [redacted]"
    assert "no end of this call" in list(passages(ticket.history.order_by("id")))[-1].text
    world.write("@acme-agent try again")
    assert (world.ticket.stage, world.worker_calls[1].step) == ("person/review", 1)
    assert "run was interrupted" in world.worker_calls[1].text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "said", "detail"),
    [
        (DSH, "is not installed", "Install deepseek-harness-sdk"),
        (running("sleep", "1000"), "hung", "did not answer initialize"),
        (bash(f"{SESSION}; sleep 1000"), "hung", "neither the model nor a tool"),
        (forever("agent_message_chunk", '"content": {"type": "text", "text": "la"}'), "hung", "neither the model"),
        (forever("tool_call", '"toolCallId": "1", "title": "x", "status": "completed"'), "hung", "more than 20 tool"),
        (forever("tool_call", '"title": 7'), "is not the Agent Client Protocol", '"title": 7'),
        (bash(r"printf 'Welcome\0\377\n'; sleep 1000"), "is not the Agent Client Protocol", "It wrote: Welcome"),
        (running("cat", "/dev/zero"), "is not the Agent Client Protocol", "a line of more than 16 MB"),
        (bash(f"{HELLO % 'null'}; sleep 1000"), "is not the Agent Client Protocol", "protocolVersion"),
        (bash(f"{HELLO % 2}; sleep 1000"), "speaks another version", "version 2"),
        (bash("echo Unknown option >&2; exit 2"), "ended in the middle", "Unknown option"),
    ],
    ids=["no dsh", "mute", "idle", "chatter", "calls", "update", "banner", "endless", "answer", "version", "exit"],
)
def test_broken_agent_fails_the_ticket_with_the_cause(world, monkeypatch, agent, said, detail):
    monkeypatch.setattr("executor.acp.hang_detection.IDLE_SECONDS", 1)
    monkeypatch.setattr("executor.acp.hang_detection.MOST_CALLS", 20)
    if "initialize" in detail:
        monkeypatch.setattr("executor.acp.agent.START_SECONDS", 1)
    monkeypatch.setattr("executor.acp.program.dsh.shutil", type("Nothing", (), {"which": lambda *_, **__: None}))
    configure(agent)
    ticket = world.run(*FIX)
    assert (ticket.stage, [said in text for text in world.said]) == ("person/failed", [True])
    assert detail in ticket.report.detail


@pytest.mark.slow
def test_without_a_sandbox_the_agent_still_works(world):
    configure(f'{scripted_agent()}\nsandbox = "none"')
    assert world.run(*FIX).stage == "person/review"


@pytest.mark.slow
def test_probe_passes_an_agent_that_calls_the_tool_and_says_what_is_wrong_with_others(world):
    def probe(agent, *steps):
        configure(agent)
        world.play(*steps)
        return why_agent_fails(store.current().execution)

    assert probe(scripted_agent(), tool("confirm")) == ""
    assert "did not call the tool" in probe(scripted_agent(), say("Hello."))
    assert "only 5 times" in probe(scripted_agent(), *[shell("true")] * 10)
    assert "no-such-agent: No such file" in probe(running("no-such-agent"))
    silent = """echo '{"jsonrpc": "2.0", "id": 2, "result": {"stopReason": "end_turn"}}'; sleep 1000"""
    assert "OPENAI_BASE_URL" in probe(bash(f"{SESSION}; {silent}"))
