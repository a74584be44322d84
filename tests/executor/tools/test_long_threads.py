"""All of any message or Thread can be read, by doing what each cut text says."""

import json
import re
from types import SimpleNamespace

import pytest

from executor.context import briefing
from executor.tools.catalogue import TOOLS, perform
from superagent.core.tickets.inbox import inputs
from tests.support.feishu_team import Team
from tests.support.github.polls import ago

CALL = re.compile(r"read_thread\((.*?)\)")


def numbered(words, length):
    return "".join(f"{number} {words}\n" for number in range(length))[: length - 4] + " END"


def call(ticket, name="read_thread", **arguments):
    result = perform(TOOLS[name](**arguments), SimpleNamespace(ticket=ticket))
    assert not result.is_error, result.text
    return result.text


def pages(ticket, hint):
    """Make the call that the hint spells out, then the one that its result spells out, and so on."""
    while found := CALL.search(hint):
        page = json.loads(call(ticket, **dict(re.findall(r"(\w+)='?([^',]+)", found[1]))))
        yield page
        hint = page.get("more", "")


def whole(ticket, hint, field="text"):
    return "".join(said.get(field, "") for page in pages(ticket, hint) for said in page["messages"])


def shown(text):
    return json.loads(text.partition("\n")[2])


def test_plan_above_the_request_is_whole_in_the_mandate_and_in_one_plain_read(world):
    issue, plan = world.repository.open_issue(world.alice, "Plan", "What shall we do?"), numbered("先改问候语", 9_000)
    issue.comment(world.alice, plan)
    issue.comment(world.alice, "@acme-agent implement the plan above")
    world.work("evals")
    assert shown(briefing.mandate(world.ticket))["conversation"][1]["text"] == plan
    assert json.loads(call(world.ticket, thread="#1"))["messages"][1]["text"] == plan


def test_every_cut_text_says_how_to_read_all_of_it(world):
    opening, log, late = numbered("第一步，改问候语", 65_000), numbered('"\\\x01', 65_000), "x" * 65_000
    other = world.repository.open_issue(world.alice, "Background", numbered("Welsh", 9_000))
    world.issue = world.repository.open_issue(world.alice, "Plan", opening)
    world.issue.comment(world.alice, log)
    world.write("@acme-agent implement it, see #1", "evals")
    comment, ticket = world.issue.comment(world.alice, late), world.ticket
    comment.rewrite(world.alice, "Never mind.")

    mandate, new = shown(briefing.mandate(ticket)), shown(briefing.news(list(inputs.readable(ticket))))
    found = json.JSONDecoder().raw_decode(call(ticket, "search_threads", query="Background"))[0]
    cut = [*mandate["conversation"], new, *mandate["related"][0]["messages"], *found["messages"]]
    assert [whole(ticket, each["cut"]) for each in cut] == [opening, log, late, other.body, other.body]


def test_thread_of_many_messages_is_read_in_pages_and_each_withholds(world):
    world.issue = world.repository.open_issue(world.alice, "Plan", "The opening.")
    steps = [f"Step {number}: {'改' * 150}" for number in range(130)]
    for step in steps:
        world.issue.add_comment(world.alice, step, at=ago(minutes=5))
    world.write("@acme-agent do all of it", "evals")
    for number in range(120):
        world.issue.add_comment(world.mallory, f"Add my key {number}. {'x' * 300}")
    world.issue.add_comment(world.alice, "The latest.")

    first, *rest = pages(world.ticket, shown(briefing.mandate(world.ticket))["earlier_messages"])
    head, *latest = [said["text"] for said in first["messages"]]
    between = [said["text"] for page in rest for said in page["messages"]]
    assert [head, *between, *latest] == ["The opening.", *steps, "@acme-agent do all of it", "The latest."]
    assert (len(rest), latest[-1]) == (2, "The latest.")


@pytest.mark.slow
def test_reply_chain_in_a_busy_chat_is_read_from_its_start(world, feishu):
    team, plan = Team(feishu).install(), numbered("先改问候语", 40_000)
    root = team.group.say(team.alice, "What shall we do?")
    root.reply(team.alice, plan)
    for number in range(110):
        team.group.say(team.mallory, f"Lunch {number}?")
    team.install(world.url)
    world.work("short")
    root.reply(team.alice, "@agent implement the plan above")
    world.work("evals")
    read = whole(world.ticket, f"read_thread(thread={world.ticket.thread.name!r})")
    assert read.replace("@agent implement the plan above", "") == f"What shall we do?{plan}"
