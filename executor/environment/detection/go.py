"""Detecting Go modules and workspaces."""

import re
import shlex

from executor.causes import SetupNote
from executor.environment.detection import version_notes
from executor.environment.detection.detection_state import Detected, Folder
from executor.setup_plan import Project, SetupStep

MANIFESTS = ("go.work", "go.mod")


def read(folder: Folder) -> Detected:
    manifest = "go.work" if folder.has("go.work") else "go.mod"
    text = re.sub(r"//.*", "", folder.text(manifest))
    members = _used_directories(text) if manifest == "go.work" else []
    project = Project(directory=folder.directory, ecosystem="go", manager="Go")
    if manifest == "go.mod" and not re.search(r"(?m)^[ \t]*module\b", text):
        folder.survey.note_gap(SetupNote.BROKEN_FILE(file=folder.path(manifest)))
        return Detected(project)
    if not (found := folder.survey.toolchains.versions.get("go")):
        version_notes.note_missing(folder, manifest, "Go")
        return Detected(project, members)
    if wanted := re.search(r"(?m)^[ \t]*go[ \t]+(\d[\d.]*)", text):
        version_notes.note_if_unmet(folder, manifest, "Go", found, f">={wanted[1]}", shown=wanted[1])
    # In a workspace, `./...` stops at the first module's edge.
    packages = shlex.join(["./..." if each == "." else f"./{each}/..." for each in members or ["."]])
    commands = {
        # A project that vendors its modules has nothing to download.
        "steps": () if folder.has("vendor/modules.txt") else (SetupStep(command="go mod download"),),
        "tests": (f"go test {packages}",),
        "linters": (f"go vet {packages}",),
        "install": "go mod tidy",
        "add": "go get NAME",
        "path": (str(folder.survey.layout.home / "go/bin"),),
    }
    return Detected(project.model_copy(update=commands), [each for each in members if each != "."])


def _used_directories(go_work: str) -> list[str]:
    lists = re.findall(r"(?m)^[ \t]*use[ \t]*(?:\(([^()]*)\)|(.+))", go_work)
    names = (line.strip().strip('"') for block, single in lists for line in (block or single).splitlines())
    return [name.removeprefix("./").rstrip("/") or "." for name in names if name and name.isprintable()]
