"""The scene in which the fix is merged, which ends its Ticket."""

from superagent.demo.printing import heading, note
from superagent.demo.story import Story, describe_stage


def play(story: Story) -> None:
    heading("8. alice merges the fix")
    first = story.stack.list("tickets")[-1]
    if not (pull := story.pull_of(first)) or pull.draft:
        note("Its pull request is not ready.")
        return
    story.github.deliver(pull.merge(story.github.user("alice")))
    ended = story.wait_for("the Ticket to end", "tickets", lambda each: each["id"] == first["id"] and each["outcome"])
    note(describe_stage(ended))
    note(f"What it cost people is on {story.stack.url}/tickets/value/")
