"""The end that a Ticket works toward."""

from superagent.demo.printing import heading, note
from superagent.demo.story import Row, Story, standing


def play(story: Story) -> None:
    heading("8. alice merges the fix")
    first = story.stack.list("tickets")[-1]
    if not (pull := story.pull_of(first)) or pull.draft:
        note("Its pull request is not ready.")
        return
    story.github.deliver(pull.merge(story.github.user("alice")))

    def ended() -> Row | None:
        now = story.ticket(first["id"])
        return now if now["outcome"] else None

    note(standing(story.stack.until("the Ticket to end", ended)))
    note(f"What it cost people is on {story.stack.url}/tickets/value/")
