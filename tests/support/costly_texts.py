"""Comments that are made to be costly. A fragment between « and » is repeated until the text has its full length."""

import re

LONGEST_COMMENT = 65_000
_FRAGMENT = re.compile("«(.*?)»".encode(), re.DOTALL)

PROSE = "«The export fails when a name has a comma, and *nobody* knows why. It worked last week.\n»"
COSTLY = {
    "tables with short rows": "«" + "a|" * 256 + "\n" + "-|" * 256 + "\n" + "a\n" * 256 + "\n»",
    "one wide table": "a|" * 8000 + "\n" + "-|" * 8000 + "\n«a\n»",
    "a table of empty cells": "a|" * 50 + "\n" + "-|" * 50 + "\n«" + "|" * 51 + "\n»",
    "many passages with a rule": "«-|\n\n»",
    "a long link reference": "[a]: /«x» '«\"»'\n\n«[a] »",
    "nested emphasis": "«*a **a »« a** a*»",
    "emphasis without an end": "«*_»",
    "brackets": "«[»a«](»",
    "links": "«[](a)»",
    "code spans": "«`a»",
    "nested quotes": "«>»a\n«a\n»",
    "nested lists": "«+ »a\n«a\n»",
    "lists that nest line by line": "".join("\t" * 10 * depth + "- " * 20 + "a\n" for depth in range(70)) + "«a\n»",
    "headings": "«#\n»",
    "fences": "«```suggestion\n[redacted]\n```\n»",
    "tags": "«<q></q>»",
    "tags without an end": "<div>\n«<a b='»",
    "comments without an end": "<div>«<!--»",
    "character references": "<div>«&a»",
    "ampersands": "«&»",
    "mentions": "«@a »",
    "references": "".join(f"#{number} " for number in range(1, 10_000)),
    "white space after a bracket": "<« »",
    "Feishu's tags": "«<at »",
    "combining marks": "a«\u0301»«\u0316»",
    "characters that expand": "«\ufdfa»",
}


def stretched(template: bytes, length: int) -> bytes:
    """Returns the template with its fragments repeated, each to an equal share of `length` characters."""
    parts = _FRAGMENT.split(template)
    sizes = [len(part.decode(errors="replace")) for part in parts]
    share = (length - sum(sizes[::2])) // max(len(parts) // 2, 1)
    parts[1::2] = [part * max(share // (size or 1), 1) for part, size in zip(parts[1::2], sizes[1::2], strict=True)]
    return b"".join(parts)


def comment(template: str, length: int = LONGEST_COMMENT) -> str:
    return stretched(template.encode(), length).decode()
