"""The lesson that runs through two scenes: alice states a rule once, and a later worker follows it unasked."""

import re

from superagent.demo.printing import note, quote
from superagent.demo.stack import StackError
from superagent.demo.standins.github.issues import Pull
from superagent.demo.standins.model import Call, Reply, tool
from superagent.demo.story import Story

RULE = "Always note each change in CHANGELOG.md."
_STATED = re.compile(r"Always note each change in ([\w.]+)\.")


def remember(call: Call) -> Reply:
    stated = _STATED.search(call.text)
    return tool("remember", quotation=stated[0]) if stated else tool("shell", command="git status --short")


def commit(call: Call, subject: str) -> str:
    """Returns the command that commits. It follows the rule only if the prompt has it, as a real model would."""
    noting = f"echo '- {subject}' >> {stated[1]} && " if (stated := _STATED.search(call.text)) else ""
    return f"{noting}git add -A && git commit -qm '{subject}'"


def show_kept(story: Story, *, is_scripted: bool) -> None:
    lessons = story.stack.list("lessons")
    if is_scripted and not lessons:
        raise StackError("No lesson was kept.")
    for lesson in lessons:
        note("The worker kept a lesson, once the host had found these words in an allowed person's message:")
        quote(f"{lesson['author']}: {lesson['text']}")


def show_used(story: Story, pull: Pull, *, is_scripted: bool) -> None:
    if "CHANGELOG.md" in story.repository.bare.git("ls-tree", "--name-only", pull.head_sha).split():
        note("Nobody named the changelog this time. This worker was given the lesson, and wrote in CHANGELOG.md:")
        quote(story.repository.read(pull.head, "CHANGELOG.md").strip())
    elif is_scripted:
        raise StackError("The later worker did not follow the lesson.")
