"""A Report is worded for its Thread, where anyone can "reply here". That is untrue wherever there is no box."""

import re

_ENDS_WITH_A_HINT = re.compile(r"(?:Reply here|Reply to try again|Then reply here)[^\n]{0,60}\.\Z")
_UP_TO_THE_LAST_SENTENCE = re.compile(r".*(?:\S(?=\s+(?:Reply|Then reply) )|[。！？](?=.))", re.DOTALL)


def without_reply_hint(shown: str, summary: str) -> str:
    """Drop the last sentence of `shown`, which is the summary in any language, if that only asks for a reply."""
    if _ENDS_WITH_A_HINT.search(summary) and (found := _UP_TO_THE_LAST_SENTENCE.match(shown)):
        return found[0]
    return shown
