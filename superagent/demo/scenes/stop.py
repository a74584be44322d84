"""The scene in which long work is called off."""

from superagent.demo.printing import heading, note
from superagent.demo.standins.model import in_order, tool
from superagent.demo.story import WORK_SECONDS, Row, Story, describe_stage, is_working

TITLE = "Does the greeting ever hang?"

ACCEPT = tool(
    "route",
    action="accept",
    reason="The request asks for an experiment.",
    title="Look for a hang",
    scope="Run the greeting repeatedly and report. Change nothing.",
)
WORKER = in_order(tool("shell", command="for _ in $(seq 600); do python -m widgets Ada; sleep 1; done"))


def play(story: Story) -> None:
    heading("6. alice starts something long, and changes her mind")
    issue = story.open_issue("alice", TITLE, f"{story.mention} greet Ada every second for ten minutes and tell me")
    if not (accepted := story.ticket_for(issue)):
        return

    def has_begun(ticket: Row) -> bool:
        return bool(ticket["id"] == accepted["id"] and (ticket["spend"]["steps"] or not is_working(ticket)))

    ticket = story.wait_for("the worker's first step", "tickets", has_begun, WORK_SECONDS)
    note(f"{describe_stage(ticket)} Steps so far: {ticket['spend']['steps']}.")
    stop = story.follow_up(issue, f"{story.mention} stop")
    if story.judgement_of(stop)["ticket"]:
        note("A bare `stop` is obeyed by code as it arrives, with no model call.")
    else:
        note("The work was already over, so there was nothing to stop.")
    ticket = story.at_rest(ticket)
    note(f"{describe_stage(ticket)} Its Mandate is {ticket['mandate']['status']}.")
    note(f"The agent confirmed the stop by reacting with {story.reaction_to(stop)}")
    story.show_comments(issue)
