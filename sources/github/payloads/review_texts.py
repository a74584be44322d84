"""The Markdown of the agent's review. A suggestion is code that one click commits, so nothing may alter it."""

from collections.abc import Sequence

from sources.github.payloads.masked_suggestions import as_plain_code
from sources.github.payloads.mentions import defuse
from superagent.config.text import backticks_around
from superagent.core.ports.review import ReviewComment
from superagent.markdown import fenced_code

_PROBE = "A paragraph that follows."


def inline_text(comment: ReviewComment, *, may_mention: frozenset[str]) -> str:
    return _safe(_words(comment, can_apply=comment.side == "RIGHT"), may_mention, can_apply=comment.side == "RIGHT")


def summary_text(summary: str, moved: Sequence[ReviewComment], commit: str, *, may_mention: frozenset[str]) -> str:
    """Returns the summary, followed by the comments that cannot stand at their lines, each under its place."""
    sections = (f"{_place(each, commit)}\n\n{_words(each, can_apply=False)}" for each in moved)
    return _safe("\n\n".join([_with_fences_closed(summary), *sections]), may_mention, can_apply=False)


def _place(comment: ReviewComment, commit: str) -> str:
    lines = f"lines {comment.start_line}-{comment.line}" if comment.start_line else f"line {comment.line}"
    path = " ".join(comment.path.replace("`", " ").split())
    return f"**`{path}`, {lines}** {'before' if comment.side == 'LEFT' else 'at'} {commit}"


def _words(comment: ReviewComment, *, can_apply: bool) -> str:
    body, code = _with_fences_closed(comment.body.rstrip()), comment.suggestion
    if code is None:
        return body
    fence = backticks_around(code)
    lines = code if not code or code.endswith("\n") else f"{code}\n"
    block = f"{fence}suggestion\n{lines}{fence}"
    if not can_apply:
        block = f"Suggestion:\n{block}" if code else "Suggestion: delete this."
    return f"{body}\n\n{block}" if body else block


def _with_fences_closed(markdown: str) -> str:
    """Close a fence that was left open, which would take in all that follows."""
    left_open = [block for block in fenced_code(f"{markdown}\n\n{_PROBE}") if block.code.endswith(_PROBE)]
    return f"{markdown}\n{left_open[-1].fence}" if left_open else markdown


def _safe(markdown: str, may_mention: frozenset[str], *, can_apply: bool) -> str:
    return as_plain_code(defuse(markdown, except_for=may_mention), only_masked=can_apply)
