"""The scene with a second request for work that already has a Ticket."""

import re

from superagent.demo.printing import heading, note
from superagent.demo.standins.model import Call, Reply, tool
from superagent.demo.story import Story

TITLE = "Typo in the greeting: Welcom"


def route(call: Call) -> Reply:
    original = re.search(r'"name": "(fix-the-typo[\w-]*)"', call.text)
    reason = "An open Ticket fixes the same word." if original else "It has been fixed."
    return tool("route", action="ignore", reason=reason, duplicate_of=original[1] if original else "")


def play(story: Story) -> None:
    heading("7. alice forgets, and reports the typo again")
    text = f'{story.mention} the greeting says "Welcom" to customers. Please fix the typo.'
    issue = story.open_issue("alice", TITLE, text)
    if "duplicate" in story.judgement_of(issue)["reasons"]:
        story.stack.until("the pointer to the Ticket", lambda: issue.comments)
        story.show_comments(issue)
    else:
        note("The model did not take it for a duplicate.")
