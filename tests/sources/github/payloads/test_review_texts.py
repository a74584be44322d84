"""A suggestion reaches GitHub as the code that was meant, or else as something that nobody can apply."""

import pytest

from sources.github.payloads.review_texts import inline_text, summary_text
from superagent.core.ports.review import ReviewComment


def comment(body="", **more):
    return ReviewComment(path="a.py", line=3, body=body, **more)


@pytest.mark.parametrize(
    ("given", "posted"),
    [
        (comment(suggestion=""), "```suggestion\n```"),
        (comment(suggestion="\n"), "```suggestion\n\n```"),
        (comment(suggestion="  ```sh\n  ls\n  ```\n"), "````suggestion\n  ```sh\n  ls\n  ```\n````"),
        (comment("Use @cache.", suggestion="@cache"), "Use @\u200bcache.\n\n```suggestion\n@cache\n```"),
        (comment("@cache:\r\n```suggestion\r\n@cache\r\n```"), "@\u200bcache:\r\n```suggestion\r\n@cache\r\n```"),
        (comment("~~~\nopen", suggestion="x"), "~~~\nopen\n~~~\n\n```suggestion\nx\n```"),
        (comment(suggestion="key = '[redacted]'"), "```\nkey = '[redacted]'\n```"),
        (comment("```suggestion\n[redacted]\n```"), "```\n[redacted]\n```"),
        (comment(suggestion="x", side="LEFT"), "Suggestion:\n```\nx\n```"),
    ],
)
def test_inline_comment(given, posted):
    assert inline_text(given, may_mention=frozenset()) == posted


def test_comments_in_the_summary_keep_their_place_and_their_suggestion():
    moved = [comment("Drop it, @bob.", start_line=1, suggestion=""), comment("```suggestion\nx\n```", side="LEFT")]
    assert summary_text("```\nopen", moved, "abc", may_mention=frozenset()).split("\n\n") == [
        "```\nopen\n```",
        "**`a.py`, lines 1-3** at abc",
        "Drop it, @\u200bbob.",
        "Suggestion: delete this.",
        "**`a.py`, line 3** before abc",
        "```\nx\n```",
    ]
