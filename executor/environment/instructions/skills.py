"""The skills that a repository keeps: directories with a `SKILL.md`, whose front matter names and describes them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import yaml

from executor.git.tree import Tree
from superagent.config.redaction import redact
from superagent.config.text import one_line, shorten, storable

PLACES = (".agents/skills", ".claude/skills")  # of two skills with one name, the first counts
FILE = "SKILL.md"
MOST_SKILLS = 200
LARGEST_FILE = 512 * 1024
LONGEST_NAME, LONGEST_DESCRIPTION = 64, 1024  # as in the Agent Skills specification
SHORTEST_DESCRIPTION = 100
ROOM_FOR_DESCRIPTIONS = 12_000
MOST_FILES_NAMED = 30

INDEX = "## The repository's skills\n\nBefore work that one of these covers, read it with `load_skill`."
OTHER_FILES = (
    "This skill of the repository's is in `{directory}/`, and the paths in it are relative to there. Its other files: "
    "{names}. Your clone may have them changed or not at all. `git show {commit}:{directory}/FILE` gives the default "
    "branch's."
)

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\r?\n(.{0,10000}?)^---[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"^([\w-]+):[ \t]*(.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str
    directory: str
    tree: Tree

    @property
    def text(self) -> str:
        """The skill's body, after a line that says where its other files are."""
        prefix = f"{self.directory}/"
        others = sorted({path.removeprefix(prefix) for path in self.tree.files if path.startswith(prefix)} - {FILE})
        if not others:
            return f"This skill of the repository's is `{prefix}{FILE}`.\n\n{self.body}"
        more = len(others) - MOST_FILES_NAMED
        names = shorten(", ".join(others[:MOST_FILES_NAMED]), 2_000) + (f" and {more} more" if more > 0 else "")
        return f"{OTHER_FILES.format(directory=self.directory, names=names, commit=self.tree.commit)}\n\n{self.body}"


def find(tree: Tree) -> dict[str, Skill]:
    files = dict(list(dict(_files(tree)).items())[:MOST_SKILLS])
    found: dict[str, Skill] = {}
    for file, text in tree.read_all(files, LARGEST_FILE).items():
        if skill := _parse(redact(storable(text)), files[file], tree):
            found.setdefault(skill.name, skill)
    return dict(sorted(found.items()))


def index(skills: Sequence[Skill]) -> str:
    """Returns the prompt's list of the skills. The more skills there are, the shorter each description is."""
    if not skills:
        return ""
    is_roomy = sum(len(skill.description) for skill in skills) <= ROOM_FOR_DESCRIPTIONS
    longest = LONGEST_DESCRIPTION if is_roomy else max(ROOM_FOR_DESCRIPTIONS // len(skills), SHORTEST_DESCRIPTION)
    lines = "\n".join(f"- `{skill.name}`: {shorten(skill.description, longest)}" for skill in skills)
    return f"{INDEX}\n\n{lines}"


def _files(tree: Tree) -> Iterator[tuple[str, str]]:
    """Yields the real paths of each skill's file and directory. One place, or one skill, often links to another."""
    for place in filter(None, map(tree.real_path, PLACES)):
        for name in tree.names_in(place):
            directory, file = tree.real_path(f"{place}/{name}"), tree.real_path(f"{place}/{name}/{FILE}")
            if directory and file and file in tree.files:
                yield file, directory


def _parse(text: str, directory: str, tree: Tree) -> Skill | None:
    """Returns the skill, or None if it is empty or its author keeps it for people to call."""
    front = _FRONT_MATTER.match(text)
    fields, body = (_fields(front[1]), text[front.end() :].strip()) if front else ({}, text.strip())
    description = fields.get("description") or body.partition("\n")[0].lstrip("# ")
    if not description or fields.get("disable-model-invocation", "").lower() == "true":
        return None
    name = one_line(fields.get("name") or directory.rpartition("/")[2], LONGEST_NAME)
    return Skill(name, one_line(description, LONGEST_DESCRIPTION), body or description, directory, tree)


def _fields(front_matter: str) -> dict[str, str]:
    with suppress(yaml.YAMLError, RecursionError, ValueError):
        if isinstance(loaded := yaml.load(front_matter, yaml.BaseLoader), dict):  # this loader makes every value a text
            return {key: value.strip() for key, value in loaded.items() if isinstance(value, str)}
    # Many a description has a bare colon, which YAML refuses and other agents take.
    return {key: value.strip().strip("\"'") for key, value in _FIELD.findall(front_matter)}
