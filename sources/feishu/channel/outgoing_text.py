"""What the agent says, as a Feishu text message. Only the host makes markup; everyone's words stay words."""

import json
import re
from html import escape

from superagent.config.text import shorten
from superagent.core.ports.channel import Outgoing

# Feishu takes 150 KB, and a character may take seven bytes once it is JSON inside JSON.
LONGEST_TEXT = 20_000
_TAG = re.compile(r"<(?=\s*+/?\s*+(?:at\b|[bius]\s*+>))", re.IGNORECASE)
_MENTION = re.compile(r"<at [^<>]*+></at>|@_user_\d+")


def content_of(message: Outgoing) -> str:
    text = _defused(shorten(message.text, LONGEST_TEXT))
    if (person := message.asks) and person.id:
        mention = f'<at user_id="{escape(person.id)}"></at> '
        where = re.search(rf"(?:^|(?<=\n\n))@{re.escape(_defused(person.name))} ", text)
        text = text[: where.start()] + mention + text[where.end() :] if where else mention + text
    return json.dumps({"text": text}, ensure_ascii=False)


def words_of(content: str) -> list[str]:
    """Returns a message's words without mentions. They are the same as sent and as the history gives them back."""
    try:
        return re.findall(r"\w+", _MENTION.sub("", json.loads(content)["text"]))
    except (ValueError, KeyError, TypeError, RecursionError):
        return []


def _defused(text: str) -> str:
    return _TAG.sub("＜", text).replace("@_all", "@all")
