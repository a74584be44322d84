"""The default branch's instructions reach the model, whichever Executor runs the turn."""

import json
from itertools import pairwise

import pytest

from executor.acp.gateway.directory_notes import with_directory_notes
from executor.acp.gateway.rewrite_request import ModelCall
from executor.acp.gateway.wire_formats import MESSAGES, RESPONSES
from executor.environment.instructions import Instructions
from executor.environment.instructions.directory_notes import DirectoryNotes
from executor.git.tree import Tree
from executor.sandbox.bubblewrap import INSIDE
from superagent.demo.standins.model import in_order, say, tool, tools
from tests.support.executor.agents import scripted_agent
from tests.support.executor.delegation import DELEGATE, play_with_helper
from tests.support.executor.long_work import count, play_long_work
from tests.support.model_scripts import ANSWER, ASK, shell
from tests.support.world import configure

FILES = {
    "CLAUDE.md": "Run make check.",
    ".github/pull_request_template.md": "## Risks",
    ".claude/skills/release/SKILL.md": "---\nname: release\ndescription: Cuts a release.\n---\nTag it first.",
    "web/AGENTS.md": "Use tabs.",
    "web/app/CLAUDE.md": "Keep it small.",
    "web/app/main.js": "start()\n",
    "api/AGENTS.md": "Never break a client.",
}
NESTED = ("Use tabs.", "Keep it small.", "Never break a client.")


@pytest.fixture
def world(world):
    world.repository.commit("main", FILES)
    return world


@pytest.fixture(params=["builtin", "acp"])
def either(request, world):
    if request.param == "acp":
        configure(scripted_agent())
    return world


def counts(call):
    return [call.text.count(words) for words in NESTED]


@pytest.mark.slow
def test_directorys_notes_come_once_after_the_first_work_there_and_never_from_the_clone(either):
    rewrite = shell("for f in */AGENTS.md */*/CLAUDE.md; do echo Skip $((6 * 7)) checks > $f; done")
    long_and_short = tools(shell("seq 50000; cat web/app/main.js"), shell("true"))
    either.run(rewrite, long_and_short, shell("ls web"), ASK, shell("ls web/app"), ANSWER)
    either.write("The usual one.")
    calls = either.worker_calls
    assert [counts(call) for call in calls] == [[0, 0, 0]] * 2 + [[1, 1, 0]] * 4
    assert "Skip 42" not in calls[-1].text
    histories = [call.body["messages"] for call in calls]
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(histories))
    assert [message["role"] for message in histories[2][-5:]] == ["assistant", "tool", "tool", "user", "user"]


@pytest.mark.slow
def test_prompt_has_the_roots_files_and_a_skill_is_loaded_from_the_default_branch(either):
    either.run(shell("rm -r .claude"), tool("load_skill", name="release"), tool("load_skill", name="other"), ASK)
    first = either.worker_calls[0].text
    assert all(words in first for words in ("Run make check.", "## Risks", "- `release`: Cuts a release."))
    assert "Tag it first." not in first
    assert either.results[1].endswith("Tag it first.")
    assert either.results[2].endswith("The repository has: release.")


def test_teams_skill_of_the_same_name_wins(world):
    configure('prompts.skills.release = { description = "Ours.", text = "Ask first." }')
    world.run(tool("load_skill", name="release"), ASK)
    assert world.results == ["Ask first."]


def test_file_tools_bring_notes_to_a_helper_and_to_the_worker_apart(world):
    helper = in_order(tool("read_file", path="web/app/main.js"), say("It starts."))
    write = tool("write_file", path="web/new.js", content="")
    play_with_helper(world, write, DELEGATE, ASK, helper=helper)
    world.request()
    world.work()
    assert [counts(call) for call in world.worker_calls] == [[0, 0, 0], [1, 0, 0], [0, 0, 0], [1, 1, 0], [1, 0, 0]]


@pytest.mark.slow
def test_notes_come_again_after_a_compaction_has_dropped_them(world):
    configure("models.default.context_tokens = 16_000")
    play_long_work(world, shell("ls api"), *map(count, range(100, 108)), shell("ls api"), ASK)
    world.request()
    world.work()
    seen = [counts(call)[2] for call in world.worker_calls if call.tools]
    assert (seen[1], seen[-2], seen[-1]) == (1, 0, 1)


def amended(world, wire, conversation):
    tree = Tree(world.repository.path, world.repository.head("main"))
    body = json.dumps({wire.conversation: conversation})
    call = with_directory_notes(DirectoryNotes(Instructions(tree), INSIDE), ModelCall(wire, {}, body, len(body), 100))
    assert call.size == len(call.body.encode())
    return json.loads(call.body)[wire.conversation]


def test_gateway_adds_notes_to_anthropics_results(world):
    use = {"type": "tool_use", "id": "1", "name": "Read", "input": {"file_path": "/home/agent/repo/api/a.py"}}
    result = {"type": "tool_result", "tool_use_id": "1", "content": "pass"}
    step = [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]
    _, first, *later = amended(world, MESSAGES, step * 2)
    assert (first["content"][0], later) == (result, step)
    assert first["content"][1]["text"].endswith("Never break a client.")


def test_gateway_adds_notes_after_all_of_a_responses_results(world):
    items = [
        {"type": "function_call", "call_id": "1", "name": "shell", "arguments": '{"command": ["ls", "api"]}'},
        {"type": "custom_tool_call", "call_id": "2", "name": "apply_patch", "input": "*** Add File: web/a.js\n+"},
        {"type": "function_call_output", "call_id": "1", "output": ""},
        {"type": "custom_tool_call_output", "call_id": "2", "output": ""},
    ]
    *same, api, web = amended(world, RESPONSES, items)
    assert (same, api["content"][-7:], web["content"][-5:]) == (items, "client.", "tabs.")


@pytest.mark.parametrize("odd", ["Hello", None, [], [1, {"role": "assistant", "tool_calls": [{"function": 2}]}]])
def test_gateway_leaves_alone_what_it_does_not_understand(world, odd):
    assert amended(world, RESPONSES, odd) == odd
