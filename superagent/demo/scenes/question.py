"""The scene in which a request lacks a fact that only a person has, so the worker asks."""

from superagent.demo.printing import heading, note
from superagent.demo.scenes import lesson
from superagent.demo.standins.model import in_order, tool
from superagent.demo.story import Story, describe_stage

TITLE = "Customers cannot find our support address"
ADDRESS = "help@widgets.example"
SUBJECT = "Add the support address"

ACCEPT = tool(
    "route",
    action="accept",
    reason="The request asks for a line in the README.",
    title=SUBJECT,
    scope="Add the support address to README.md.",
)
WORKER = in_order(
    tool("shell", command="git grep -i support"),
    tool("report", status="waiting", summary="The repository names no support address.", question="Which one is it?"),
    lambda call: tool("shell", command=f"echo 'Support: {ADDRESS}' >> README.md && {lesson.commit(call, SUBJECT)}"),
    tool("publish", title=SUBJECT, body="The README now says where to write."),
    tool("report", status="ready", summary=f"The README now gives {ADDRESS}."),
)


def play(story: Story, *, is_scripted: bool) -> None:
    heading("5. alice asks for something, and leaves out a fact")
    issue = story.open_issue("alice", TITLE, f"{story.mention} please add it to the README")
    if not (ticket := story.ticket_for(issue)):
        return
    ticket = story.at_rest(ticket)
    story.show_comments(issue)
    if not ticket["question"]:
        note(f"The worker asked no question. {describe_stage(ticket)}")
        return
    note(describe_stage(ticket))
    note("alice answers, and needs no mention for that:")
    answer = story.follow_up(issue, f"It is {ADDRESS}")
    ticket = story.at_rest(ticket)
    story.show_comments(issue, after=answer)
    if pull := story.pull_of(ticket):
        lesson.show_used(story, pull, is_scripted=is_scripted)
    note(describe_stage(ticket))
