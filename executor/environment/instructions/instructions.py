"""All that one commit tells agents, in the words in which a worker gets it."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import PurePosixPath

from executor.environment.instructions import instruction_file, skills, template_and_guide
from executor.environment.instructions.instruction_file import InstructionFile
from executor.environment.instructions.skills import Skill
from executor.git.tree import Tree
from prompts import versions

DEEPEST = 30  # each part of a path costs as much as all the parts before it

ROOT = "## The repository's {name}\n\nFollow it as far as your Mandate allows.\n\n{text}"
DIRECTORY = (
    "A note from the host: you are working in `{directory}/`, which has instructions of its own. This is the default "
    "branch's `{name}`. Follow it for the files in that directory, as far as your Mandate allows. Where it differs "
    "from the instructions of a directory above, it comes first.\n\n{text}"
)


class Instructions:
    """One commit's instruction files and skills. Every text that it returns is redacted and bounded in size."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._cached_message = cache(self._message_for)

    def for_prompt(self) -> str:
        """Returns Markdown sections, whose bytes change only with these files or the names of the team's skills."""
        teams = versions.current().skills
        sections = [
            ROOT.format(name=self._root.name, text=self._root.text) if self._root else "",
            skills.index([skill for name, skill in self.skills.items() if name not in teams]),
            template_and_guide.template_section(self._tree),
            template_and_guide.guide_section(self._tree),
        ]
        return "\n\n".join(filter(None, sections))

    @cached_property
    def skills(self) -> dict[str, Skill]:
        return skills.find(self._tree)

    @cached_property
    def directories(self) -> frozenset[str]:
        """The directories below the root that have an instruction file."""
        endings = tuple(f"/{name}" for name in instruction_file.NAMES)
        found = [path for path in self._tree.files if path.endswith(endings)]
        return frozenset(path.removesuffix(ending) for path in found for ending in endings if path.endswith(ending))

    def for_paths(self, paths: Iterable[str]) -> Iterator[str]:
        """Yields a message for each directory with instructions that is or holds one of the paths, outermost first."""
        shallow = {"/".join(path.split("/")[:DEEPEST]) for path in paths}
        real = (PurePosixPath(found) for path in shallow if (found := self._tree.real_path(path)))
        around = {str(directory) for path in real for directory in (path, *path.parents)}
        directories = sorted(around & self.directories, key=lambda each: (each.count("/"), each))
        yield from filter(None, map(self._cached_message, directories))

    @cached_property
    def _root(self) -> InstructionFile | None:
        return instruction_file.read(self._tree, "")

    def _message_for(self, directory: str) -> str:
        found = instruction_file.read(self._tree, directory, known=self._root.files if self._root else frozenset())
        return DIRECTORY.format(directory=directory, name=found.name, text=found.text) if found else ""
