"""The agent's record on work that nobody asked for: a backtest, reviews, and a rerun after a change of rule."""

import re
from collections.abc import Sequence

from policy.schema import DEFAULT_RULES
from superagent.demo import unasked_issues
from superagent.demo.panel_visitor import Visitor
from superagent.demo.printing import heading, note
from superagent.demo.stack import StackError
from superagent.demo.standins.github.issues import Issue
from superagent.demo.story import WORK_SECONDS, Story
from superagent.demo.unasked_issues import UnaskedIssue

MOST_USD = 0.5  # the spending cap of each of the two Trials


def play(story: Story, visitor: Visitor) -> None:
    heading("9. Could it be trusted with `auto`?")
    webhook_url, story.github.webhook_url = story.github.webhook_url, None
    _open(story, unasked_issues.PAST)
    story.github.webhook_url = webhook_url
    note(f"The repository has {len(unasked_issues.PAST)} issues that the agent never heard of.")
    note(f"A backtest reads them: {_run(story, visitor, 'backtest', source='widgets', days=30)}")
    for issue in _open(story, unasked_issues.NEW):
        story.decision_on(issue)
    note(f"{len(unasked_issues.NEW)} more arrive, and are observed.")
    note(f"The demo gives {_review(story, visitor)} scripted verdicts. The rest wait for yours.")
    _reword(story)
    note(f"The rule `copy` is reworded, and the reviewed cases are run again: {_run(story, visitor, 'rerun')}")
    note(f"Review the rest, and read the figures: {story.stack.url}/decisions/review/")


def _open(story: Story, issues: Sequence[UnaskedIssue]) -> list[Issue]:
    return [story.repository.open_issue(story.github.user("alice"), each.title, each.text) for each in issues]


def _run(story: Story, visitor: Visitor, kind: str, **fields: object) -> str:
    """Start a backtest or a rerun, and return the address of its page once the Trial has ended."""
    page = visitor.press(f"/decisions/trials/{kind}/", max_usd=MOST_USD, **fields)
    if not re.fullmatch(r"/decisions/trials/\d+/", page):
        raise StackError(f"The {kind} was declined.")
    story.stack.until(f"the {kind}", lambda: f"{page}stop/" not in visitor.read(page), WORK_SECONDS)
    return story.stack.url + page


def _review(story: Story, visitor: Visitor) -> int:
    wanted = {each.title: each.wanted for each in unasked_issues.ALL}
    by_thread = {f"{story.repository.full_name}#{it.number}": wanted.get(it.title) for it in story.repository.issues}
    count = 0
    for decision in story.stack.list("decisions"):
        rule, accepts = by_thread.get(decision["thread"]), decision["would_accept"]
        if rule is not None and decision["kind"] == "ignore":
            verdict = "right" if accepts == bool(rule) else "wrong"
            visitor.press(f"/decisions/review/{decision['id']}/verdict/", verdict=verdict, rule="" if accepts else rule)
            count += 1
    return count


def _reword(story: Story) -> None:
    story.stack.configure(
        "".join(
            f"[[policy.rules]]\nid = {rule.id!r}\nname = {rule.name!r}\n"
            f"instruction = {unasked_issues.REWORDED if rule.id == 'copy' else rule.instruction!r}\n"
            for rule in DEFAULT_RULES
        )
    )
