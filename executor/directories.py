"""Where things are on the work volume."""

import hashlib
import os
import subprocess
import uuid
from pathlib import Path

from django.conf import settings

from executor.sandbox.layout import Layout, Overlay
from executor.setup_plan import Environment
from superagent.core.ports.forge import Workplace

RESULT_SECONDS = 7 * 24 * 3600  # for which a result in `results` is used, and kept


def mirror_directory(workplace: Workplace) -> Path:
    return Path(settings.WORK_DIRECTORY, "mirrors", f"{_name_of(workplace)}.git")


def layers_directory(workplace: Workplace) -> Path:
    return Path(settings.WORK_DIRECTORY, "layers", _name_of(workplace))


def directory_for_test_run(workplace: Workplace) -> Path:
    return Path(settings.WORK_DIRECTORY, "trials", _name_of(workplace))  # the name that existing volumes have


def results_directory(workplace: Workplace) -> Path:
    return Path(settings.WORK_DIRECTORY, "results", _name_of(workplace))


def rehearsals_directory() -> Path:
    return Path(settings.WORK_DIRECTORY, "rehearsals")


def trash_directory() -> Path:
    return Path(settings.WORK_DIRECTORY, "trash")


def _name_of(workplace: Workplace) -> str:
    """Returns one name for each Source and repository, so a Source that is given another repository starts anew."""
    return f"{workplace.source}-{hashlib.sha256(workplace.repository.lower().encode()).hexdigest()[:12]}"


def tickets_on_disk() -> list[int]:
    return [int(each.name) for each in Path(settings.WORK_DIRECTORY).glob("tickets/*") if each.name.isdecimal()]


def remove_tree(path: Path) -> None:
    """Remove a worker's tree, which may be read-only or too deep for shutil. Neither program follows a link in it."""
    if path.exists():
        subprocess.run(["chmod", "-Rf", "u+rwX", "--", path], check=False)
        subprocess.run(["rm", "-rf", "--", path], check=True)


def discard(directory: Path) -> None:
    """Move a directory to the trash in one step, so that neither a crash nor a starting turn meets half of it."""
    trash_directory().mkdir(exist_ok=True)
    directory.rename(trash_directory() / uuid.uuid4().hex)


def empty_trash() -> None:
    """The trash itself stays, as other processes may be adding to it."""
    for each in trash_directory().glob("*"):
        remove_tree(each)


def layers_in_use() -> set[Path]:
    """Returns the layers that some directory lies over, or is being copied from."""
    marks = ("tickets/*/layer", "trials/*/layer", "rehearsals/*/*/layer", "before-restore/*/*/layer")
    found = (SandboxDirectory(mark.parent).layer for each in marks for mark in Path(settings.WORK_DIRECTORY).glob(each))
    return set(filter(None, found))


class SandboxDirectory:
    """The directory in which one sandbox after another works. A sandbox sees only its `home` and `exchange`."""

    def __init__(self, root: Path) -> None:
        self.root, self.home, self.exchange = root, root / "home", root / "exchange"
        self.lock_file = root / "sandbox.lock"

    @property
    def layer(self) -> Path | None:
        """The directory of the layer that `home` lies over."""
        try:
            name = (self.root / "layer").read_text()
        except FileNotFoundError:
            return None
        return Path(settings.WORK_DIRECTORY, name)

    def hold_layer(self, layer: Path) -> None:
        self.write("layer", str(layer.relative_to(settings.WORK_DIRECTORY)))

    def release_layer(self) -> None:
        (self.root / "layer").unlink(missing_ok=True)

    @property
    def environment(self) -> Environment | None:
        """What set-up made here. A directory of version 1 has no such record."""
        record = self.root / "environment.json"
        return Environment.model_validate_json(record.read_bytes()) if record.exists() else None

    def record(self, environment: Environment) -> None:
        self.write("environment.json", environment.model_dump_json())

    def write(self, name: str, text: str) -> None:
        """Write a file so that it is there whole or not at all."""
        draft = self.root / f"{name}.draft"
        draft.write_text(text, encoding="utf-8")
        draft.rename(self.root / name)

    def clear(self) -> None:
        """Remove all that a sandbox could write, and leave an empty home for the next sandbox."""
        for name in ("ready", "environment.json", "layer"):
            (self.root / name).unlink(missing_ok=True)
        for name in ("home", "exchange", "overlay"):
            remove_tree(self.root / name)
        self.home.mkdir(parents=True)

    def layout(self, mirror: Path) -> Layout:
        self.exchange.mkdir(exist_ok=True)
        overlay = None
        if layer := self.layer:
            overlay = Overlay(layer=SandboxDirectory(layer).home, scratch=self.root / "overlay")
            overlay.scratch.mkdir(exist_ok=True)
        return Layout(home=self.home, exchange=self.exchange, origin=mirror, overlay=overlay)


class WorkerDirectory(SandboxDirectory):
    def __init__(self, root: Path, name: str) -> None:
        super().__init__(root)
        self._name = name
        self.kept = self.root / "kept.git"  # the host's repository of the commits that passed the push guard
        self.refused_call = self.root / "refused_call"  # the size of an outside agent's call that the day's cap refused

    @property
    def is_ready(self) -> bool:
        """Whether the worker's clone was made and set up to the end, and is still there with the layer below it."""
        git, layer = self.home / "repo" / ".git", self.layer
        # An overlay marks what was removed with a device file.
        has_clone = os.path.lexists(git) and not git.is_char_device()
        return (self.root / "ready").exists() and has_clone and (layer is None or layer.is_dir())

    def mark_ready(self) -> None:
        (self.root / "ready").touch()

    def for_evidence(self, purpose: str) -> SandboxDirectory:
        """Returns where the host checks this worker's commits."""
        return SandboxDirectory(Path(settings.WORK_DIRECTORY, "trials", f"{self._name}-{purpose}"))


class TicketDirectory(WorkerDirectory):
    def __init__(self, ticket_id: int) -> None:
        super().__init__(Path(settings.WORK_DIRECTORY, "tickets", str(ticket_id)), name=str(ticket_id))
