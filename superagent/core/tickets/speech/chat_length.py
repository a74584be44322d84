"""Keeping a message for a chat short."""

import re

MOST_CHAT_WORDS = 100
# Chinese and Japanese have no spaces, and about two characters to a word.
_CJK = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_CJK}]{{1,2}}[\u3001-\u303f\uff01-\uff1f]*|[^\s{_CJK}]+")


def joined(paragraphs: list[str], *, brief: bool) -> str:
    """Join the paragraphs. A `brief` message is cut from its first paragraph on, as the link and question come last."""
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
