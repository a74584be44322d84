"""The text of the agent's comments and pull requests, and how to recognise such a text."""

import re

from sources.github.payloads import masked_suggestions
from sources.github.payloads.mentions import defuse
from sources.github.payloads.objects import Post
from sources.github.settings import AccountSettings
from superagent.config.text import shorten
from superagent.core.ports.channel import Outgoing

LONGEST_BODY = 65_000  # GitHub refuses more than 65,536 characters

_AGENTS_OPENING = re.compile(r"[^\n]*\n<!-- superagent:[0-9a-f]{32} -->\r?\n")
_OPENING = re.compile(r"(?:^[^\n]*\n)?<!-- superagent:[0-9a-f]{32} -->\s*", re.MULTILINE)


def is_the_agents(post: Post, login: str) -> bool:
    """Whether a post is the agent's. Anyone can fake its opening line, so this may only make a post count for less."""
    # The token may be that of a listed person, whom the agent would then take its own words for.
    return post.is_by(login) or bool(_AGENTS_OPENING.match(post.body))


def marker(message: Outgoing) -> str:
    return marker_of(message.key)


def marker_of(key: str) -> str:
    return f"<!-- superagent:{key} -->"


def split_after_opening(body: str) -> tuple[str, str]:
    """Returns a body's start, up to the agent's opening line and marker if it has them, and the rest."""
    end = found.end() if (found := _OPENING.search(body)) else 0
    return body[:end], body[end:]


def as_read(body: str) -> str:
    """Returns a body without the agent's opening, and without the differences that no reader sees."""
    lines = _OPENING.sub("", body, count=1).replace("\u200b", "").split("\n")
    return "\n".join(line.rstrip() for line in lines).strip("\n")


def body_of(message: Outgoing, account: AccountSettings) -> str:
    """Returns the body to post. Its marker precedes the text, out of reach of shortening and unclosed code fences."""
    text = defuse(masked_suggestions.as_plain_code(message.text), except_for=message.may_mention)
    return shorten(f"{account.opening_line}\n{marker(message)}\n\n{text}", LONGEST_BODY)
