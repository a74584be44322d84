"""From a request to its pull request. The demo fails if none comes of it."""

from superagent.demo.printing import heading, note, quote
from superagent.demo.stack import StackError
from superagent.demo.standins.github.issues import Issue
from superagent.demo.story import Story, standing


def play(story: Story, issue: Issue) -> None:
    heading("2. She mentions the agent")
    request = story.follow_up(issue, f"{story.mention} please fix this")
    if not (ticket := story.ticket_for(request)):
        raise StackError("No pull request was opened: the request was not accepted.")
    note(f"The agent reacted to the request with {story.reaction_to(request)}")

    heading("3. The worker fixes it in its own clone, and the host publishes")
    ticket = story.at_rest(ticket)
    if not (pull := story.pull_of(ticket)):
        waiting = " ".join(need["summary"] for need in story.stack.list("attention"))
        raise StackError(f"No pull request was opened. {standing(ticket)} {waiting}")
    note(f"After {ticket['spend']['steps']} steps it opened pull request #{pull.number}: {pull.title}")
    before, after = (story.repository.read(branch, "greet.sh") for branch in (pull.base, pull.head))
    note(f"greet.sh on {pull.base}, then on {pull.head}:")
    quote(f"- {before.strip()}\n+ {after.strip()}")
    if "Welcome to" not in after:
        raise StackError("The pull request's branch does not hold the fix.")
    story.show_comments(issue)
    note(standing(ticket))
