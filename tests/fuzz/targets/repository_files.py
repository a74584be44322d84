"""Instruction files and skills, and a file that the worker edits. An input is `content¦old¦new`."""

from contextlib import suppress

from executor.environment.instructions import instruction_file, skills, template_and_guide
from executor.tools.text_file import CannotChange, TextFile
from tests.fuzz.inputs import SEPARATOR, TreeInMemory, text_of

LONGEST = 65_000
SEEDS = [
    "See @b.md, (@a/../c\\ d.md#e) `@f`\n\n<rules>\n@b.md\n</rules>\n\n<!-- @g -->¦See¦Read",
    "---\nname: a\ndescription: >\n  b: [c, &d {e: *d}]\ndisable-model-invocation: false\n---\n# Body¦a¦b",
    "\ufeffa\r\r\nkey = a-secret-word\rb\n¦key = [redacted]\n¦  key = [redacted]\n[… 1 bytes left out …]",
    b"# coding: gbk\n\xc4\xe3\x5c a\0\n" + "¦a¦\ufffd".encode(),
    "«a\n»¦¦«a\nb\n»",
    "«\r»¦a",
    "@«a/»¦a",
    "«<a>\n@a\n\n»",
]


def run(data):
    stored, old, new = [*data.split(SEPARATOR.encode(), 2), b"", b""][:3]
    names = ("AGENTS.md", "b.md", ".agents/skills/a/SKILL.md", "pull_request_template.md")
    tree = TreeInMemory(dict.fromkeys(names, stored.decode(errors="replace")))
    instruction_file.read(tree, "")
    skills.index(list(skills.find(tree).values()))
    template_and_guide.template_section(tree)
    file = TextFile(stored.decode(errors="surrogateescape"), ["a-secret-word"])
    assert "a-secret-word" not in file.shown
    with suppress(CannotChange):
        file.rewritten(text_of(new))
    with suppress(CannotChange):
        file.edited(text_of(old) or "a", text_of(new))
