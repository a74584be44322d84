"""The state of one detection: a repository's directories, and what its Plan holds besides the projects."""

import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from configparser import Error as BadIni
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit
from xml.etree.ElementTree import ParseError

from pydantic import BaseModel, ValidationError
from yaml import YAMLError

from executor.causes import SetupNote
from executor.environment.registries.registry import Registry
from executor.environment.toolchains.machine_toolchains import Toolchains
from executor.git.tree import Tree
from executor.sandbox.layout import Layout
from executor.setup_plan import Ecosystem, Project
from superagent.config.causes import Cause
from superagent.config.text import one_line

Model = TypeVar("Model", bound=BaseModel)

FILES_FOLDER = ".local/share/set-up"
LONGEST_QUOTATION = 200
ADDRESSES_PER_HOST = 3
MOST_HOSTS = 20
_PACKAGE_FILE = re.compile(r"""https?://[\w.:-]{1,255}/[^\s"'#?,{}]{1,500}\.(?:whl|tar\.gz|tgz|zip)\b""", re.ASCII)
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){50}""")


def load_toml(text: str) -> object:
    """Raises ValueError. tomllib's time and memory grow with the square of the number of a key's parts."""
    if _ENDLESS_KEY.search(text):
        raise ValueError("A key has more than 50 parts.")
    return tomllib.loads(text)


@dataclass
class Survey:
    tree: Tree
    toolchains: Toolchains
    registries: Sequence[Registry]
    layout: Layout
    notes: list[Cause] = field(default_factory=list)
    has_gaps: bool = False
    files: dict[str, str] = field(default_factory=dict)
    addresses: dict[str, list[str]] = field(default_factory=dict)  # by host
    _texts: dict[str, str | None] = field(default_factory=dict)
    _programs: dict[str, str] = field(default_factory=dict)

    def read(self, path: str) -> str | None:
        if path not in self._texts:
            text = self.tree.read(path) if path in self.tree.files else None
            self._texts[path] = text and text.replace("\r\n", "\n")
        return self._texts[path]

    def note(self, sentence: Cause) -> None:
        """Adds a note to the Plan once. Each part that may quote the repository is cut to one short line."""
        if (fit := sentence.cleaned(lambda words: one_line(words, LONGEST_QUOTATION))) not in self.notes:
            self.notes.append(fit)

    def note_gap(self, sentence: Cause) -> None:
        """Adds a note about something that a project needs and set-up cannot install."""
        self.note(sentence)
        self.has_gaps = True

    def mirror(self, ecosystem: Ecosystem) -> str | None:
        """Returns the address of the ecosystem's main registry, or None if that is the package manager's default."""
        main = next((each for each in self.registries if each.ecosystem == ecosystem), None)
        return main.url if main and not main.is_default else None

    def is_registry(self, address: str) -> bool:
        """Whether the address is that of one of the executor's registries, or lies below it."""
        return any(f"{address}/".startswith(f"{each.url.rstrip('/')}/") for each in self.registries)

    def claim(self, program: str, directory: str) -> bool:
        """Claims the program's name for this directory. Returns False if an earlier project, ahead on PATH, has it."""
        return self._programs.setdefault(program, directory) == directory

    def sample_addresses(self, lock: str) -> None:
        for found in _PACKAGE_FILE.finditer(lock):
            host = urlsplit(found[0]).netloc
            if host in self.addresses or len(self.addresses) < MOST_HOSTS:
                sample = self.addresses.setdefault(host, [])
                if len(sample) < ADDRESSES_PER_HOST and found[0] not in sample:
                    sample.append(found[0])


@dataclass(frozen=True)
class Folder:
    """A directory of the repository. The names that its methods take are relative to it."""

    survey: Survey
    directory: str

    @cached_property
    def files(self) -> list[str]:
        """The names of all files in the folder and below it, sorted."""
        prefix = "" if self.directory == "." else f"{self.directory}/"
        return sorted(path.removeprefix(prefix) for path in self.survey.tree.files if path.startswith(prefix))

    @property
    def in_sandbox(self) -> Path:
        return self.survey.layout.clone / self.directory

    def path(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self.directory, name))

    def has(self, *names: str) -> bool:
        """Whether the folder has any of these files."""
        return any(self.path(name) in self.survey.tree.files for name in names)

    def text(self, name: str) -> str:
        return self.survey.read(self.path(name)) or ""

    def nearest(self, *names: str) -> str | None:
        """Returns the first of these files here or in a directory above, which is how version managers search."""
        depth = 0 if self.directory == "." else self.directory.count("/") + 1
        candidates = ("../" * up + name for up in range(depth + 1) for name in names)
        return next((name for name in candidates if self.has(name)), None)

    def parse(self, name: str, model: type[Model], load: Callable[[str], object]) -> Model | None:
        """Returns the parsed file, or None if it is missing or broken. A broken file gets a note."""
        if not self.has(name):
            return None
        try:
            if (text := self.survey.read(self.path(name))) is None:
                raise ValueError("It is too large, or a link that leads nowhere.")
            return model.model_validate(load(text))
        except ValidationError as error:
            first = error.errors()[0]
            reason = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
        # PyYAML raises LookupError or AttributeError for a value that does not fit its tag.
        except (ValueError, RecursionError, YAMLError, LookupError, AttributeError, ParseError, BadIni) as error:
            reason = str(error)
        self.survey.note_gap(Cause(SetupNote.BROKEN_FILE(file=self.path(name)), reason))
        return None

    def write(self, name: str, lines: Iterable[str]) -> Path:
        """Adds a file to the Plan, and returns the path outside the clone at which steps will find it."""
        in_home = Path(FILES_FOLDER, self.directory, name)
        self.survey.files[str(in_home)] = "".join(f"{line}\n" for line in lines)
        return self.survey.layout.home / in_home


@dataclass(frozen=True)
class Detected:
    project: Project
    members: Sequence[str] = ()  # patterns of other directories that the project sets up; `!` excludes
