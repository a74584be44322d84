"""These detect a small repository's set-up plan, on a machine whose toolchains the test describes."""

import json
import uuid
from pathlib import Path

from executor.environment.detection.find_projects import detect
from executor.environment.registries.registry import Registry
from executor.environment.toolchains.installed_programs import InstalledProgram
from executor.environment.toolchains.machine_toolchains import Toolchains
from executor.git.tree import Tree
from executor.sandbox.bubblewrap import INSIDE
from tests.support.user_repository import git

VERSIONS = {"node": "20.11.0", "npm": "10.2.4", "go": "1.21.5", "rust": "1.75.0", "java": "17.0.9", "maven": "3.9.6"}
PUBLIC = "https://public.example"
MIRROR = "https://mirror.example"
DEFAULTS = (Registry("python", f"{PUBLIC}/simple/", is_default=True), Registry("npm", f"{PUBLIC}/", is_default=True))
MIRRORS = (Registry("python", f"{MIRROR}/simple/"), Registry("npm", f"{MIRROR}/npm/"))


def machine(pythons=("3.11.7",), **versions):
    """A version of None takes the toolchain away."""
    found = tuple(InstalledProgram(each, Path(f"/opt/python{each}/bin/python3"), has_pip=True) for each in pythons)
    return Toolchains(versions={name: each for name, each in (VERSIONS | versions).items() if each}, pythons=found)


def plan_of(directory, files, toolchains=None, registries=DEFAULTS):
    return detect(tree_of(directory, files), toolchains or machine(), registries, INSIDE)


def tree_of(directory, files):
    """A file's content is text, bytes, the Path that it links to, or else what its JSON holds."""
    root = directory / uuid.uuid4().hex
    for name, content in files.items():
        (file := root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            file.symlink_to(content)
        elif isinstance(content, bytes):
            file.write_bytes(content)
        else:
            file.write_text(content if isinstance(content, str) else json.dumps(content))
    git(root, "init", "--quiet")
    git(root, "add", "--force", ".")
    git(root, "commit", "--quiet", "-m", "Begin")
    return Tree(root / ".git", git(root, "rev-parse", "HEAD"))


def commands(plan):
    return "\n".join(step.command for project in plan.projects for step in project.steps)


def listed(plan):
    """Every line of the lists that the steps read."""
    lists = [text for name, text in plan.files.items() if not name.endswith((".sh", "/names.txt"))]
    return {line for text in lists for line in text.splitlines()}
