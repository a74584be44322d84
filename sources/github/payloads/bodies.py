"""The text of a comment or a pull request, as GitHub gets it."""

import re

from sources.github.payloads.mentions import defuse
from sources.github.settings import AccountSettings
from superagent.config.text import shorten
from superagent.core.ports.channel import Outgoing

LONGEST_BODY = 65_000  # GitHub refuses more than 65,536 characters

_AGENTS_OPENING = re.compile(r"[^\n]*\n<!-- superagent:[0-9a-f]{32} -->\r?\n")


def opens_like_the_agents(body: str) -> bool:
    """Anyone can fake this, so it may only ever make a message count for less."""
    return bool(_AGENTS_OPENING.match(body))


def marker(message: Outgoing) -> str:
    return f"<!-- superagent:{message.key} -->"


def body_of(message: Outgoing, account: AccountSettings) -> str:
    """The marker comes before the text, where neither shortening nor an unclosed code fence can reach it."""
    text = defuse(message.text, except_for=message.may_mention)
    return shorten(f"{account.opening_line}\n{marker(message)}\n\n{text}", LONGEST_BODY)
