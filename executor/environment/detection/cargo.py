"""Detecting Cargo packages and workspaces."""

import re

from pydantic import BaseModel, Field

from executor.environment.detection import version_notes
from executor.environment.detection.detection_state import Detected, Folder, load_toml
from executor.setup_plan import Project, SetupStep

MANIFESTS = ("Cargo.toml",)


class Package(BaseModel):
    rust_version: str | dict[str, bool] = Field("", alias="rust-version")  # a table defers to the workspace


class Workspace(BaseModel):
    exclude: list[str] = []
    package: Package = Package.model_validate({})


class Manifest(BaseModel):
    package: Package | None = None
    workspace: Workspace | None = None


def read(folder: Folder) -> Detected:
    project = Project(directory=folder.directory, ecosystem="cargo", manager="Cargo")
    if not (manifest := folder.parse("Cargo.toml", Manifest, load_toml)):
        return Detected(project, ["*"])
    # Cargo refuses a package below a workspace that is neither a member nor excluded.
    members = ["*", *(f"!{each}" for each in manifest.workspace.exclude)] if manifest.workspace else ["*"]
    if not (found := folder.survey.toolchains.versions.get("rust")):
        version_notes.note_missing(folder, "Cargo.toml", "Rust")
        return Detected(project, members)
    _compare_versions(folder, manifest, found)
    everything = " --workspace" if manifest.workspace else ""
    # The second command serves when the lock file is out of date.
    fetch = "cargo fetch --locked || cargo fetch" if folder.has("Cargo.lock") else "cargo fetch"
    commands = {
        "steps": (SetupStep(command=fetch),),
        "tests": (f"cargo test{everything}",),
        "install": "cargo fetch",
        "add": "cargo add NAME",
        "path": (str(folder.survey.layout.home / ".cargo/bin"),),
    }
    return Detected(project.model_copy(update=commands), members)


def _compare_versions(folder: Folder, manifest: Manifest, found: str) -> None:
    for package in (manifest.package, manifest.workspace and manifest.workspace.package):
        if package and isinstance(least := package.rust_version, str) and least:
            version_notes.note_if_unmet(folder, "Cargo.toml", "Rust", found, f">={least}", shown=least)
    if file := folder.nearest("rust-toolchain.toml", "rust-toolchain"):
        text = folder.text(file)
        channel = re.search(r"""channel\s*=\s*["']([^"']+)""", text)
        pinned = channel[1] if channel else "" if "[toolchain]" in text else text.strip()
        # No released version meets a nightly or a beta.
        wanted = "<0" if pinned.startswith(("nightly", "beta")) else version_notes.series(pinned.partition("-")[0], 2)
        version_notes.note_if_unmet(folder, file, "Rust", found, wanted, shown=pinned)
