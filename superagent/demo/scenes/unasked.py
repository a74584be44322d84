"""The scene with an issue that nobody asked the agent about."""

from superagent.demo import project
from superagent.demo.printing import heading, note
from superagent.demo.standins.github.issues import Issue
from superagent.demo.story import Story


def play(story: Story) -> Issue:
    heading("1. alice, who is on the allowed list, reports a bug and asks nobody to fix it")
    issue = story.open_issue("alice", project.TITLE, project.REPORT)
    note(f"The signed webhook was answered {issue.delivery.status}: {issue.delivery.answer}")
    decision = story.judgement_of(issue)
    if decision["would_accept"]:
        note(f"It matches the team's rule `{'`, `'.join(decision['rules'])}`. {decision['explanation']}")
        note("It is recorded as would-accept: in `auto` mode work would start, but `observe` only takes note.")
    else:
        note(f"It is no would-accept. {decision['explanation']}")
    note(f"Tickets: {len(story.stack.list('tickets'))}. Writes to GitHub: {len(story.github.writes)}.")
    return issue
