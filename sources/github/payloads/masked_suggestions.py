"""A suggestion is committed with one click, so it must never carry a mask into a file."""

import re

from superagent.config.text import MASK
from superagent.markdown import fenced_code


def as_plain_code(markdown: str, *, only_masked: bool = True) -> str:
    """Returns the text with each suggestion that holds a mask, or with every one, as an ordinary block of code."""
    if only_masked and MASK not in markdown:
        return markdown
    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", markdown)
    for block in fenced_code(markdown):
        if block.info.startswith("suggestion") and (MASK in block.code or not only_masked):
            before, fence, info = lines[block.line].partition(block.fence)
            lines[block.line] = before + fence + info[len(info.rstrip("\r\n")) :]
    return "".join(lines)
