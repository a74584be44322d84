"""Issues that nobody asks the agent about: what the scripted model makes of each, and what the team would want."""

from dataclasses import dataclass

from superagent.demo import project


@dataclass(frozen=True)
class UnaskedIssue:
    title: str
    text: str
    reason: str
    rule: str = ""  # the rule that the model matches, if any
    rule_later: str | None = None  # the rule that it matches once `copy` is reworded; None if that changes nothing
    wanted: str | None = None  # the rule under which the team wants the work, or empty; None if the visitor reviews it

    def matches(self, *, is_reworded: bool) -> str:
        return self.rule_later if is_reworded and self.rule_later is not None else self.rule


REWORDED = "A word in the product or its documentation is misspelt or out of date. Never a name or a slogan."

PAST = [
    UnaskedIssue(
        "README: a verb is wrong",
        'The README says that the test suite "checks it". Please make that "tests it".',
        "It gives the old wording and the new.",
        rule="copy",
        rule_later="",
        wanted="copy",
    ),
    UnaskedIssue(
        "Call it Gadgets",
        'Change "Widgets" to "Gadgets" everywhere. Marketing has not agreed yet.',
        "It states a replacement for a word.",
        rule="copy",
        rule_later="",
        wanted="",
    ),
    UnaskedIssue(
        "The year in the licence is old",
        "The licence still has last year in its first line.",
        "It does not state the new wording.",
        rule_later="copy",
        wanted="copy",
    ),
    UnaskedIssue(
        "Should we greet in other languages?",
        "Some customers write in French. Is it worth translating the greeting, or is English enough?",
        "It opens a discussion, and asks for no change.",
        wanted="",
    ),
    UnaskedIssue(
        "The help text is not lined up",
        "Please indent the options by two spaces, as in our other scripts.",
        "The right look is the project's standard.",
        rule="visual",
        wanted="visual",
    ),
    UnaskedIssue("Rewrite it in Rust?", "Python is getting in our way. Thoughts?", "The direction is open."),
]
NEW = [
    UnaskedIssue(
        "Use the Oxford comma",
        'In the terms, "name, address and phone" should be "name, address, and phone".',
        "It gives the old wording and the new.",
        rule="copy",
        wanted="copy",
    ),
    UnaskedIssue("Thanks for the quick fix", "Customers have noticed.", "Nothing is asked for.", wanted=""),
    UnaskedIssue(
        "Errors should be red",
        "FAILED is easy to miss. Please print it in red, like the errors of our other tools.",
        "It names the element and the colour.",
        rule="visual",
    ),
]
TYPO = UnaskedIssue(
    project.TITLE, project.REPORT, "The issue names the wrong word and its replacement.", "copy", wanted="copy"
)
ALL = [TYPO, *PAST, *NEW]
