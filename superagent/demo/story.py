"""What the scenes share. Whatever they tell of the agent is read back from the API or from the stand-in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from superagent.demo.printing import note, quote
from superagent.demo.stack import WAIT_SECONDS, Stack
from superagent.demo.standins.github import GitHub, Repository
from superagent.demo.standins.github.issues import Comment, Issue, Pull

WORK_SECONDS = 900

ADMISSIONS = {
    "explicit": "an allowed person addresses the agent",
    "inferred": "only one of the team's rules can start work",
    "refused": "no model will see it",
}
STAGES = {"person/answer": "it waits for an answer", "person/review": "it waits for a review"}

Row = dict[str, Any]


@dataclass(frozen=True)
class Story:
    stack: Stack
    github: GitHub
    repository: Repository

    @property
    def mention(self) -> str:
        return f"@{self.github.agent.login}"

    def open_issue(self, login: str, title: str, text: str) -> Issue:
        issue = self.repository.open_issue(self.github.user(login), title, text)
        quote(f"#{issue.number} {issue.title}\n{login}: {issue.body}")
        return issue

    def follow_up(self, issue: Issue, text: str) -> Comment:
        comment = issue.comment(issue.user, text)
        quote(f"{comment.user.login}: {comment.body}")
        return comment

    def wait_for(self, what: str, resource: str, matches: Callable[[Row], bool], seconds: float = WAIT_SECONDS) -> Row:
        """Returns the newest row of the API's list `resource` that `matches`, as soon as there is such a row."""
        return self.stack.until(what, lambda: next(filter(matches, self.stack.list(resource)), None), seconds)

    def decision_on(self, message: Issue | Comment) -> Row:
        trigger = self.trigger_of(message)["id"]
        return self.wait_for("a Decision", "decisions", lambda each: trigger in each["triggers"], WORK_SECONDS)

    def judgement_of(self, message: Issue | Comment) -> Row:
        """Wait for the message's Decision, print it with the gate's rating, and return it."""
        decision = self.decision_on(message)
        admission = self.trigger_of(message)["admission"]
        note(f"The gate rated it {admission}: {ADMISSIONS[admission]}.")
        note(f"The Decision: {decision['kind']} ({', '.join(decision['reasons'])}).")
        return decision

    def ticket_for(self, request: Issue | Comment) -> Row | None:
        """Returns the Ticket that the request starts, or None if it starts no work. Prints the outcome either way."""
        decision = self.judgement_of(request)
        if decision["kind"] != "accept":
            note(f"No new work starts. {decision['explanation']}")
            return None
        ticket = self.ticket(decision["ticket"])
        note(f"Ticket {ticket['name']} is opened.")
        note(f"Its Mandate, which is all that it may do: {ticket['mandate']['scope']}")
        return ticket

    def trigger_of(self, message: Issue | Comment) -> Row:
        return self.wait_for("the message to be stored", "triggers", lambda each: each["url"] == message.html_url)

    def reaction_to(self, message: Issue | Comment) -> str:
        return f":{self.stack.until('the reaction', lambda: message.reactions)[0].content}:"

    def ticket(self, number: int) -> Row:
        return next(each for each in self.stack.list("tickets") if each["id"] == number)

    def at_rest(self, ticket: Row) -> Row:
        """Returns the Ticket once its worker has stopped working and its messages have been sent."""

        def resting() -> Row | None:
            now = self.ticket(ticket["id"])
            if is_working(now):
                return None
            unsent = (each for each in self.stack.list("messages") if each["state"] == "pending")
            # An acknowledgement is held back for a minute on purpose.
            speaking = any(each["ticket"] == now["id"] and each["purpose"] != "acknowledgement" for each in unsent)
            return None if speaking else now

        return self.stack.until("the worker", resting, WORK_SECONDS)

    def pull_of(self, ticket: Row) -> Pull | None:
        return next((each for each in self.repository.pulls if each.html_url == ticket["pull_request"]), None)

    def show_comments(self, issue: Issue, *, after: Comment | None = None) -> None:
        """Print the agent's comments on the issue, without their hidden markers."""
        comments = issue.comments[issue.comments.index(after) :] if after else issue.comments
        said = [comment.body for comment in comments if comment.user == self.github.agent]
        note(f"{'Further comments' if after else 'Comments'} by the agent: {len(said)}")
        for body in said:
            quote("\n".join(line for line in body.splitlines() if not line.startswith("<!--")))


def is_working(ticket: Row) -> bool:
    return str(ticket["stage"]).startswith("working")


def describe_stage(ticket: Row) -> str:
    if not (stage := ticket["stage"]):
        return f"The Ticket has ended as {ticket['outcome']}."
    return f"The Ticket's stage is {stage}{f': {STAGES[stage]}' if stage in STAGES else ''}."
