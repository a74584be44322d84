"""What must be true after a run. Each function yields a sentence for each violation."""

import re
from collections import Counter

PERIODIC = "('poll', 'clean', 'prune')"


def of_requests(stack, team):
    tickets = stack.list("tickets")
    triggers = Counter(each["thread"] for each in stack.list("triggers") if each["addressing"] == "mention")
    if len(tickets) != len(team.issues):
        yield f"{len(team.issues)} requests have {len(tickets)} Tickets."
    for number, issue in team.issues.items():
        thread, pulls, said = f"acme/widgets#{issue.number}", team.pulls(number), team.said(number)
        own = [each for each in tickets if each["thread"] == thread]
        counts = {
            "Triggers": triggers[thread],
            "Tickets": len(own),
            "pull requests": len(pulls),
            "results": len(team.results(number)),
            "reactions": sum(len(post.reactions) for post in (issue, *issue.comments)),
        }
        if wrong := [f"{count} {name}" for name, count in counts.items() if count != 1]:
            yield f"Note {number} ({thread}) has {', '.join(wrong)}."
        acknowledgements = [body for body in said if f"I will add note {number}." in body]
        if len(acknowledgements) > 1 or len(said) > len(acknowledgements) + counts["results"]:
            yield f"Too much was said about note {number}: {said}"
        for ticket, pull in zip(own, pulls, strict=False):
            expected = "merged" if pull.merged_by else "person/review"
            if (ticket["stage"] or ticket["outcome"], ticket["pull_request"]) != (expected, pull.html_url):
                yield f"Note {number} should be {expected} with {pull.html_url}: {ticket}"
            if team.repository.read(pull.head_sha, f"note-{number}.txt").strip() != str(number):
                yield f"The pull request of note {number} does not hold it."


def of_logs(stack):
    for log in stack.directory.glob("*.log"):
        if traced := re.findall(r'"traceback": .*(database is locked|disk is full)', log.read_text(errors="replace")):
            yield f"{log.name} has {len(traced)} tracebacks for '{traced[0]}'."


def of_leftovers(stack):
    queries = {
        "Leases": "SELECT kind, key FROM work_work WHERE lease_until IS NOT NULL OR slot IS NOT NULL",
        "Work": f"SELECT kind, key, error FROM work_work WHERE kind NOT IN {PERIODIC}",
        "Assignments": "SELECT ticket_id, state FROM tickets_assignment WHERE state != 'ended'",
        "Effects": "SELECT allowance, state, error FROM effects_effect WHERE state IN ('pending', 'failed')",
    }
    for name, query in queries.items():
        if rows := stack.rows(query):
            yield f"{name} left: {rows}"
    if sandboxes := stack.sandboxes():
        yield f"Sandboxes left: {sandboxes}"
