"""Choosing one of the sandbox's Pythons for a project."""

import re
from dataclasses import dataclass

from packaging.version import Version

from executor.environment.detection import version_notes
from executor.environment.detection.python.manifests import Manifests
from executor.environment.toolchains.installed_programs import InstalledProgram


@dataclass(frozen=True)
class Interpreter:
    python: InstalledProgram
    is_supported: bool  # whether the project's `requires-python` allows this Python
    is_as_pinned: bool  # whether it matches .python-version; true also without that file


def choose(manifests: Manifests) -> Interpreter | None:
    """Returns the machine's preferred Python if it fits, else the nearest that does, or None if there is none."""
    folder = manifests.folder
    if not (pythons := folder.survey.toolchains.pythons):
        return None
    file, required = _required(manifests)
    pin_file = folder.nearest(".python-version")
    pin = re.search(r"(?m)^[ \t]*(?:c?python-?)?(\d+\.\d+)", folder.text(pin_file)) if pin_file else None
    pinned, preferred = pin[1] if pin else "", Version(pythons[0].version).minor

    def rank(python: InstalledProgram) -> tuple[bool, bool, int, bool]:
        fits = (version_notes.meets(python.version, required), version_notes.meets(python.version, pinned))
        return *fits, -abs(Version(python.version).minor - preferred), python.has_pip

    best = max(pythons, key=rank)
    is_unsupported = version_notes.note_if_unmet(folder, file, "Python", best.version, required)
    differs = version_notes.note_if_unmet(folder, pin_file or "", "Python", best.version, pinned)
    return Interpreter(best, is_supported=not is_unsupported, is_as_pinned=not differs)


def _required(manifests: Manifests) -> tuple[str, str]:
    """Returns the name of the file that says which Pythons the project supports, and the range that it gives."""
    project, poetry = manifests.pyproject.project, manifests.pyproject.tool.poetry
    if project and project.requires_python:
        return "pyproject.toml", project.requires_python
    if poetry and (python := poetry.dependencies.get("python")):
        return "pyproject.toml", python[0].version
    if wanted := manifests.setup_cfg.section("options").get("python_requires"):
        return "setup.cfg", wanted
    found = re.search(r"""python_requires\s*=\s*["']([^"']+)""", manifests.folder.text("setup.py"))
    return "setup.py", found[1] if found else ""
