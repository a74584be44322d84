"""Choosing npm, pnpm or Yarn for a project, and installing the release that the project needs."""

import re
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from executor.causes import SetupNote
from executor.environment.detection import version_notes
from executor.environment.detection.detection_state import Folder
from executor.environment.detection.node.manifests import Package
from executor.environment.detection.shell import quoted

_DECLARED = re.compile(r"(npm|pnpm|yarn)@[\^~]?(\d{1,4}(?:\.\d{1,4}){0,2}(?:-[A-Za-z0-9.]{1,30})?)(?:\+.*)?", re.ASCII)
# The newest release that still writes a lock file's format, by the first number of that format's version.
PNPM_FOR_LOCK = {"5": "7", "6": "8"}
YARN_FOR_LOCK = {"4": "2", "5": "3", "6": "3"}
USUAL_PNPM, USUAL_BERRY = "10", "4"
NODE_FOR_NEWER_PNPM = ">=22"


class Manager(Enum):
    NPM = "npm"
    PNPM = "pnpm"
    YARN = "yarn"
    BERRY = "berry"  # Yarn 2 and later

    @property
    def program(self) -> str:
        return "yarn" if self is Manager.BERRY else self.value

    @property
    def title(self) -> str:
        return "Yarn" if self.program == "yarn" else self.value


LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "package-lock.json": "npm", "npm-shrinkwrap.json": "npm"}


@dataclass(frozen=True)
class ChosenManager:
    manager: Manager
    lock: str | None
    fetch: str = ""  # the command that installs the manager, if the machine has none that fits
    programs: Path | None = None  # the directory into which `fetch` installs the manager


def choose(folder: Folder, package: Package) -> ChosenManager:
    declared = _DECLARED.fullmatch(package.package_manager)
    usual = "pnpm" if folder.has("pnpm-workspace.yaml") else "yarn" if folder.has(".yarnrc.yml") else "npm"
    program = declared[1] if declared else next((LOCKS[name] for name in LOCKS if folder.has(name)), usual)
    lock = next((name for name in LOCKS if LOCKS[name] == program and folder.has(name)), None)
    wanted, text = declared[2] if declared else "", folder.text(lock) if lock else ""
    folder.survey.sample_addresses(text)
    if program == "pnpm":
        return _pnpm(folder, lock, wanted, text)
    if program == "yarn":
        return _yarn(folder, lock, wanted, text)
    found = folder.survey.toolchains.versions.get("npm", "")
    version_notes.note_if_unmet(folder, "package.json", "npm", found, version_notes.series(wanted, 1), shown=wanted)
    return ChosenManager(Manager.NPM, lock)


def _pnpm(folder: Folder, lock: str | None, wanted: str, text: str) -> ChosenManager:
    found = folder.survey.toolchains.versions
    is_newer = wanted and version_notes.meets(wanted, f">{USUAL_PNPM}.999")
    if is_newer and not version_notes.meets(found["node"], NODE_FOR_NEWER_PNPM):
        folder.survey.note(SetupNote.OLDER_PNPM(file=folder.path("package.json"), wanted=wanted, used=USUAL_PNPM))
        wanted = USUAL_PNPM
    format_ = re.search(r"lockfileVersion: ['\"]?(\d+)", text)
    wanted = wanted or (PNPM_FOR_LOCK.get(format_[1], "") if format_ else "")
    if "pnpm" in found and version_notes.meets(found["pnpm"], version_notes.series(wanted, 1) or ">=9"):
        return ChosenManager(Manager.PNPM, lock)
    return _fetched(folder, Manager.PNPM, lock, "pnpm", wanted or USUAL_PNPM)


def _yarn(folder: Folder, lock: str | None, wanted: str, text: str) -> ChosenManager:
    found = folder.survey.toolchains.versions.get("yarn", "")
    format_ = re.search(r"(?m)^__metadata:\n +version: (\d+)", text)
    if not wanted and (format_ or (not lock and folder.has(".yarnrc.yml"))):
        wanted = YARN_FOR_LOCK.get(format_[1], USUAL_BERRY) if format_ else USUAL_BERRY
    manager = Manager.YARN if version_notes.meets(wanted or "1", "<2") else Manager.BERRY
    # Any Yarn hands over to the release that the repository holds.
    holds_its_own = bool(re.search(r"(?m)^yarnPath:", folder.text(".yarnrc.yml")))
    if found and (holds_its_own or version_notes.meets(found, version_notes.series(wanted, 1) or "1")):
        return ChosenManager(manager, lock)
    if manager is Manager.YARN or holds_its_own:
        return _fetched(folder, manager, lock, "yarn", wanted if wanted.startswith("1.") else "1")
    return _fetched(folder, manager, lock, "@yarnpkg/cli-dist", wanted)


def _fetched(folder: Folder, manager: Manager, lock: str | None, name: str, version: str) -> ChosenManager:
    """Returns a choice that installs the release in its own folder, as projects may need different releases."""
    prefix = folder.survey.layout.home / ".local/share" / f"{manager.program}-{version}"
    install = quoted("npm", "install", "--global", "--prefix", prefix, f"{name}@{version}")
    program = prefix / "bin" / manager.program
    return ChosenManager(manager, lock, f"test -x {quoted(program)} || {install}", program.parent)
