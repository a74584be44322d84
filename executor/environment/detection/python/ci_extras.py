"""The extras that a project's own CI and task files install, which its tests then often need."""

import re

from executor.environment.detection.python.manifests import Manifests

EVERY = "*"
MOST_WORKFLOWS = 4
TASK_FILES = ("Makefile", "justfile", "noxfile.py")
_WORKFLOW = re.compile(r"\.github/workflows/[\w.-]*(?:test|ci|main|python)[\w.-]*\.ya?ml", re.IGNORECASE)
_NAMED = re.compile(r"""(?:--extras?[ =]["']?|[\s"']\.\[)([\w,-]+)""")


def extras(manifests: Manifests) -> set[str]:
    """Returns the names of the extras that CI installs, and EVERY if it installs all extras."""
    folder = manifests.folder
    workflows = [name for name in folder.files if _WORKFLOW.fullmatch(name)][:MOST_WORKFLOWS]
    text = "\n".join(folder.text(name) for name in (*TASK_FILES, *workflows))
    named = " ".join([*_NAMED.findall(text), manifests.tox.section("testenv").get("extras", "")])
    return {*named.replace(",", " ").split(), *([EVERY] if "--all-extras" in text else [])}
