"""The host's own words, around a worker's."""

import re

from superagent.core.tickets.stage import Status

MOST_CHAT_WORDS = 100

_OPENINGS = {Status.BLOCKED: "I can't go on with this. ", Status.FAILED: "I couldn't finish this. "}
# Chinese and Japanese have no spaces, and about two characters to a word.
_CJK = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_CJK}]{{1,2}}[\u3001-\u303f\uff01-\uff1f]*|[^\s{_CJK}]+")


def result(status: Status, summary: str, whereabouts: str) -> list[str]:
    return [_OPENINGS.get(status, "") + summary, whereabouts if status is Status.READY else ""]


def whereabouts(pull_url: str, why_separate: str, *, opened_by_agent: bool) -> str:
    if not opened_by_agent:
        return f"I pushed my commits to the pull request's own branch: {pull_url}"
    why = f"I opened a separate pull request, because {why_separate}. " if why_separate else ""
    return f"{why}Ready for review: {pull_url}"


def question(summary: str, pull_url: str, requester: str, text: str) -> list[str]:
    return [summary, pull_url, f"@{requester} {text}"]


def joined(paragraphs: list[str], *, brief: bool) -> str:
    """A brief message is cut from its first paragraph on, as the link and the question come last."""
    if brief:
        room, kept = MOST_CHAT_WORDS, []
        for paragraph in reversed(paragraphs):
            words = list(_WORD.finditer(paragraph))
            if len(words) > room:
                paragraph = paragraph[: words[room - 1].end()] + "…" if room else ""
            room -= min(len(words), room)
            kept.append(paragraph)
        paragraphs = kept[::-1]
    return "\n\n".join(filter(None, paragraphs))
