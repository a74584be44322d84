"""A suggestion is committed with one click, so it must never carry a mask into a file."""

import re

from markdown_it import MarkdownIt

from superagent.config.text import MASK

_BLOCKS = MarkdownIt("commonmark").disable("inline")


def as_plain_code(markdown: str, *, only_masked: bool = True) -> str:
    """Returns the text with each suggestion that holds a mask, or with every one, as an ordinary block of code."""
    if only_masked and MASK not in markdown:
        return markdown
    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", markdown)
    for block in _BLOCKS.parse(markdown):
        if block.map and block.info.strip().startswith("suggestion") and (MASK in block.content or not only_masked):
            lines[block.map[0]] = lines[block.map[0]].replace(block.info, "", 1)
    return "".join(lines)
