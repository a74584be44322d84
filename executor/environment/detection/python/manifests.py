"""What set-up reads of pyproject.toml, setup.cfg, tox.ini and the lock files."""

import re
from configparser import ConfigParser
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, RootModel

from executor.environment.detection.detection_state import Folder, load_toml


class TomlTable(BaseModel):
    model_config = ConfigDict(alias_generator=lambda name: name.replace("_", "-"))


class Metadata(TomlTable):
    name: str = ""
    requires_python: str = ""
    dependencies: list[str] = []
    optional_dependencies: dict[str, list[str]] = {}


class Include(TomlTable):
    include_group: str


class Workspace(TomlTable):
    members: list[str] = []
    exclude: list[str] = []


class Index(TomlTable):
    url: str = ""
    priority: str = "primary"  # only Poetry has this


class Uv(TomlTable):
    workspace: Workspace | None = None
    dev_dependencies: list[str] = []
    override_dependencies: list[str] = []
    index: list[Index] = []
    index_url: str = ""
    extra_index_url: list[str] = []


class PoetryDependency(TomlTable):
    version: str = "*"
    extras: list[str] = []
    optional: bool = False
    python: str = ""
    markers: str = ""
    path: str = ""
    url: str = ""
    git: str = ""
    rev: str = ""
    tag: str = ""
    branch: str = ""


def _alternatives(value: object) -> object:
    return [{"version": value}] if isinstance(value, str) else [value] if isinstance(value, dict) else value


PoetryDependencies = dict[str, Annotated[list[PoetryDependency], BeforeValidator(_alternatives)]]


class PoetryGroup(TomlTable):
    dependencies: PoetryDependencies = {}


class Poetry(TomlTable):
    name: str = ""
    package_mode: bool = True
    dependencies: PoetryDependencies = {}
    dev_dependencies: PoetryDependencies = {}
    group: dict[str, PoetryGroup] = {}
    extras: dict[str, list[str]] = {}
    source: list[Index] = []


class Pdm(TomlTable):
    dev_dependencies: dict[str, list[str]] = {}


class Mypy(TomlTable):
    files: str | list[str] = ""


class Tools(TomlTable):
    uv: Uv | None = None
    poetry: Poetry | None = None
    pdm: Pdm = Pdm()
    mypy: Mypy = Mypy()


class Pyproject(TomlTable):
    project: Metadata | None = None
    build_system: dict[str, object] | None = None
    dependency_groups: dict[str, list[str | Include]] = {}
    tool: Tools = Tools()


class Ini(RootModel[dict[str, dict[str, str]]]):
    def section(self, name: str) -> dict[str, str]:
        return self.root.get(name, {})


class LockedSource(TomlTable):
    registry: str = ""  # only in uv.lock
    type: str = ""  # only in poetry.lock


class Locked(TomlTable):
    name: str
    version: str = ""
    source: LockedSource = LockedSource()
    markers: str | dict[str, str] = ""  # only in poetry.lock, where they may differ by group


class LockFile(TomlTable):
    """The fields that uv.lock and poetry.lock have in common."""

    package: list[Locked] = []


@dataclass(frozen=True)
class Manifests:
    """A directory's parsed Python manifests. A manifest that is missing or broken is empty."""

    folder: Folder
    pyproject: Pyproject
    setup_cfg: Ini
    tox: Ini
    is_broken: bool  # whether pyproject.toml is broken, which stops every installer that reads it

    @classmethod
    def read(cls, folder: Folder) -> Self:
        pyproject = folder.parse("pyproject.toml", Pyproject, load_toml)
        setup_cfg, tox = (folder.parse(name, Ini, load_ini) or Ini({}) for name in ("setup.cfg", "tox.ini"))
        return cls(folder, pyproject or Pyproject(), setup_cfg, tox, folder.has("pyproject.toml") and not pyproject)

    @property
    def name(self) -> str:
        project, poetry = self.pyproject.project, self.pyproject.tool.poetry
        in_pyproject = (project and project.name) or (poetry and poetry.name)
        return in_pyproject or self.setup_cfg.section("metadata").get("name", "")

    @property
    def is_package(self) -> bool:
        """Whether there is something to build and install, besides the dependencies."""
        if self.is_broken or ((poetry := self.pyproject.tool.poetry) and not poetry.package_mode):
            return False
        return bool(self.name) or self.folder.has("setup.py")

    @property
    def names_its_builder(self) -> bool:
        return self.pyproject.build_system is not None or self.folder.has("setup.py")


def read_lock(folder: Folder, name: str) -> LockFile | None:
    folder.survey.sample_addresses(folder.text(name))
    return folder.parse(name, LockFile, load_toml)


def load_ini(text: str) -> dict[str, dict[str, str]]:
    # A run of spaces would cost the square of its length, and [DEFAULT] would be copied into every section.
    parser = ConfigParser(interpolation=None, strict=False, default_section="")
    parser.read_string(re.sub(r"[^\S\n]{100,}", " " * 100, text))
    return {name: dict(section) for name, section in parser.items()}
