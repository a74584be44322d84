"""One directory's file of instructions, with the files that it includes."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from executor.git.tree import Tree
from superagent import markdown
from superagent.config.redaction import redact
from superagent.config.text import head_and_tail, shorten, storable

NAMES = ("AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md")  # the first that has any text counts
LONGEST_FILE = 30_000
LONGEST_WITH_INCLUDES = 60_000
LARGEST_INCLUDED = 1024 * 1024
MOST_INCLUDED = 50
DEEPEST = 5
LEFT_OUT = "There is no room here for these files, which it also includes. Read them when you need them: {paths}"

# `@path` at the start of a text or after white space, so not an email address. A backslash keeps a space in it.
_REFERENCE = re.compile(r"(?<![^\s(])@((?:\\ |[^\s\\]){1,500})")
_PUNCTUATION = ".,;:!?)]\"'"


@dataclass(frozen=True)
class InstructionFile:
    name: str
    text: str
    files: frozenset[str]  # the real paths of the files that the text shows


def read(tree: Tree, directory: str, known: frozenset[str] = frozenset()) -> InstructionFile | None:
    """Returns the directory's instructions, if it has any. The worker has the `known` files, so they are left out."""
    for name in (posixpath.join(directory, each) for each in NAMES):
        if (path := tree.real_path(name)) in known:
            return None
        if path and (text := redact_and_cut(tree.read_all([path]).get(path, ""), LONGEST_FILE)):
            return _with_includes(tree, name, path, text, known)
    return None


def redact_and_cut(text: str, limit: int) -> str:
    """Returns the text within the limit. It is redacted before it is cut, so that no half of a secret is left."""
    return head_and_tail(redact(storable(text.strip())), limit)


def _with_includes(tree: Tree, name: str, path: str, text: str, known: frozenset[str]) -> InstructionFile:
    """Returns the file with its includes, added level by level so that the nearest files get the room."""
    sections, shown, left_out = [text], {path}, []
    seen, level, room = {path}, {path: text}, LONGEST_WITH_INCLUDES - len(text.encode())
    for _ in range(DEEPEST):
        named = dict.fromkeys(each for file, words in level.items() for each in _included(tree, file, words))
        wanted = [each for each in named if each not in seen and each not in known][: MOST_INCLUDED + 1 - len(seen)]
        seen.update(wanted)
        texts, level = tree.read_all(wanted, LARGEST_INCLUDED), {}
        for file in wanted:
            if "\0" in texts.get(file, ""):
                continue
            words = redact_and_cut(texts.get(file, ""), LONGEST_FILE)
            section = f"### Included: {redact(file)}\n\n{words}"
            if file not in texts or len(section.encode()) > room:
                left_out.append(file)
            elif words:
                room -= len(section.encode())
                level[file] = words
                sections.append(section)
        shown.update(level)
    if left_out:
        sections.append(shorten(redact(LEFT_OUT.format(paths=", ".join(left_out))), 2_000))
    return InstructionFile(name, "\n\n".join(sections), frozenset(shown))


def _included(tree: Tree, file: str, text: str) -> Iterator[str]:
    """Yields the files that the text includes, relative to `file`. A reference that names no file is only text."""
    for reference in _references(text):
        if reference.startswith(("/", "~/")):
            continue
        for spelling in (reference, reference.partition("#")[0].rstrip(_PUNCTUATION)):
            if (path := tree.real_path(posixpath.join(posixpath.dirname(file), spelling))) and path in tree.files:
                yield path
                break


def _references(text: str) -> Iterator[str]:
    """Yields the `@path` references outside code blocks, code spans and comments."""
    for prose in _prose(text) if "@" in text else []:
        yield from (found.replace("\\ ", " ") for found in _REFERENCE.findall(prose))


def _prose(text: str) -> Iterator[str]:
    is_code, tagged = False, ""
    for event in markdown.events(text):
        match event:
            case {"Start": {"CodeBlock": _}} | {"End": "CodeBlock"}:
                is_code = "Start" in event
            case {"Text": str(words)} if not is_code:
                yield words
            case {"Html": str(line)}:
                tagged += line
            case {"End": "HtmlBlock"}:
                # Lines that follow a tag such as `<rules>` are HTML to Markdown, but prose to their author.
                if "@" in tagged and not tagged.lstrip().startswith(("<!--", "<pre", "<code")):
                    yield from _prose(" ".join(["Prose:", *tagged.splitlines()]))
                tagged = ""
