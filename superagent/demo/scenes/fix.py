"""The scenes from a request to its pull request. The demo fails if none is opened or the project's tests fail."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from superagent.config.text import one_line
from superagent.demo import project
from superagent.demo.printing import WIDTH, heading, note, quote
from superagent.demo.scenes import lesson
from superagent.demo.stack import StackError
from superagent.demo.standins.github.issues import Issue, Pull
from superagent.demo.standins.model import Call, Reply, ScriptedModel, in_order, tool, tools
from superagent.demo.story import Story, describe_stage

TITLE = "Fix the typo in the greeting"
ACCEPT = tool(
    "route",
    action="accept",
    reason="The request asks for the typo that the issue describes to be fixed.",
    title=TITLE,
    scope='Change "Welcom" to "Welcome" in the greeting, and note it in the changelog.',
)
ASKED = {
    "proof": {"command": "python -m unittest tests.test_greeting", "tests": ["tests/test_greeting.py"]},
    "screens": {"command": "python -m widgets.web 8137", "port": 8137, "pages": ["/"]},
}
_TEST_COMMAND = re.compile(r"`([^`\n]*\bunittest\b[^`\n]*)`")
_TEST_SUMMARY = re.compile(r"^(Ran \d+ tests?) in \S+\s+(OK|FAILED.*)$", re.MULTILINE)


def _run_tests(call: Call) -> Reply:
    """Run the tests with the command that the prompt names, as a real model would."""
    if named := _TEST_COMMAND.search(call.text):
        return tool("shell", command=named[1])
    return tool("report", status="blocked", summary="I was not told how the tests run.")


WORKER = in_order(
    lambda call: tools(tool("acknowledge", text="I'll correct the greeting and run the tests."), lesson.remember(call)),
    _run_tests,
    tool("read_file", path=project.GREETING),
    tool("edit_file", path=project.GREETING, old="Welcom to", new="Welcome to"),
    _run_tests,
    lambda call: tool("shell", command=lesson.commit(call, TITLE)),
    tool("publish", title=TITLE, body='The greeting lacked the last letter of "Welcome".\n\nFixes #1', **ASKED),
    tool("report", status="ready", summary='The greeting now says "Welcome", and the tests pass.'),
)


def play(story: Story, issue: Issue, model: ScriptedModel | None) -> None:
    """`model` is None if the demo runs with a real model."""
    heading("2. She mentions the agent")
    request = story.follow_up(issue, f"{story.mention} please fix this. {lesson.RULE}")
    if not (ticket := story.ticket_for(request)):
        raise StackError("No pull request was opened: the request was not accepted.")
    note(f"The agent reacted to the request with {story.reaction_to(request)}")

    heading("3. The host sets the project up, the worker fixes it in its own clone, and the host publishes")
    ticket = story.at_rest(ticket)
    if not (pull := story.pull_of(ticket)):
        waiting = " ".join(need["summary"] for need in story.stack.list("attention"))
        raise StackError(f"No pull request was opened. {describe_stage(ticket)} {waiting}")
    _show_set_up(story)
    if model:
        show_tests(model.calls[-1].results)
    note(f"After {ticket['spend']['steps']} steps it opened pull request #{pull.number}: {pull.title}")
    _show_change(story, pull)
    _show_evidence(pull, ticket["evidence"], is_scripted=bool(model))
    lesson.show_kept(story, is_scripted=bool(model))
    story.show_comments(issue)
    note(describe_stage(ticket))


def _show_set_up(story: Story) -> None:
    [setup] = story.stack.list("setups")
    if setup["state"] != "ready":
        raise StackError("\n".join(["The project could not be set up.", *setup["notes"], setup["log"]]))
    for found in setup["projects"]:
        note(f"With nothing configured, the host set the project up with {found['manager']}.")
        note(f"It told the worker how the tests run: {'; '.join(found['tests'])}")
    quote("\n".join(one_line(line, WIDTH) for line in setup["log"].splitlines() if line.startswith("$ ")))


def show_tests(results: Sequence[str]) -> None:
    """Show the two runs of the tests among the worker's tool results. Raises StackError unless the second passed."""
    runs = [
        found
        for result in results
        if result.startswith(("Exit code", "Job ")) and (found := _TEST_SUMMARY.search(result))
    ]
    if len(runs) != 2 or runs[-1][2] != "OK":
        raise StackError("\n".join(["The project's tests did not pass. The worker got these results:", *results]))
    note("The worker ran the tests with the command that its prompt names:")
    before, after = (f"{each[1]}: {each[2]}" for each in runs)
    quote(f"before its change  {before}\nafter its change   {after}")


def _show_evidence(pull: Pull, evidence: Mapping[str, Any], *, is_scripted: bool) -> None:
    note("The host checked that commit itself, in a fresh sandbox, and says so at the top of the pull request:")
    section = pull.body.partition("\n---\n")[0]
    quote("\n".join(line for line in section.partition("<details>")[0].splitlines() if line.startswith("- ")))
    for screen in evidence["screens"]:
        note(f"It also shows the page {screen['page']} before and after. The Ticket in the panel has a preview.")
    if is_scripted and (
        evidence["proof"] != "proven" or [each["result"] for each in evidence["verified"]] != ["passed"]
    ):
        raise StackError("The host did not verify and prove the fix.")


def _show_change(story: Story, pull: Pull) -> None:
    before, after = (story.repository.read(branch, project.GREETING).splitlines() for branch in (pull.base, pull.head))
    note(f"{project.GREETING} on {pull.base}, then on {pull.head}:")
    removed = [f"- {line.strip()}" for line in before if line not in after]
    added = [f"+ {line.strip()}" for line in after if line not in before]
    quote("\n".join(removed + added))
    if not any("Welcome to" in line for line in added):
        raise StackError("The pull request's branch does not hold the fix.")
