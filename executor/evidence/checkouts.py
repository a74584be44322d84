"""A fresh sandbox over the layer, with one commit in it. Nothing of the worker's home or working tree is there."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property

from django.db import Error as DatabaseError
from django.db import transaction

from executor.directories import WorkerDirectory, discard, remove_tree
from executor.environment import checkout
from executor.environment.layers import home_directory
from executor.environment.sandboxes import Sandboxes
from executor.environment.setup import commands
from executor.environment.setup.prepare import PrepareFailed
from executor.environment.setup.steps import SetUpRunner
from executor.environment.submodules import visibility
from executor.evidence import changed_files
from executor.git.command import write_pack
from executor.locks import exclusive
from executor.sandbox.session import OperationFailed, Sandbox, SandboxDied
from executor.setup_plan import Environment, Project
from executor.workspace import services_command
from superagent.config.causes import Cause
from superagent.core.ports.failures import OutsideError
from superagent.core.tickets.evidence_record import Remark
from superagent.work.wake import wake

PACK = "commit.pack"
MANIFESTS = {
    "python": r"pyproject\.toml|setup\.(py|cfg)|(uv|poetry)\.lock|[^/]*requirements[^/]*(/[^/]+)?\.(txt|in)"
    r"|[^/]+\.(c|cc|cpp|h|pyx|pxd|rs)",  # an installation compiles these
    "npm": r"package(-lock)?\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-(lock|workspace)\.yaml",
    "go": r"go\.(mod|sum|work)",
    "cargo": r"Cargo\.(toml|lock)",
    "maven": r"pom\.xml",
}
# Where these match, the layer holds something that was made of the default branch's own code.
_BUILDS_AT_INSTALL = re.compile(
    r'"(?:prepare|prepublish|install|postinstall)"\s*:\s*"(?![^"]*(?:husky|hooks|lefthook))'
)
_INSTALLS_A_COPY = re.compile(r"""(?m)pip3? install(?![^\n;&|]* (?:-e|--editable) )[^\n;&|]* ['"]?\.(?:[\['"\s;]|$)""")


class CannotRun(Exception):
    """Nothing can be found out in this way. Whoever keeps or shows the output redacts it."""

    def __init__(self, remark: Cause, output: str = "") -> None:
        super().__init__(remark)
        self.remark, self.output = remark, output


@dataclass(frozen=True)
class Version:
    commit: str
    installed_from: str = ""  # the commit whose dependencies it gets, if not its own


class Checkouts:
    """Opens one sandbox at a time. `purpose` sets it apart from a worker's other such sandboxes."""

    def __init__(self, sandboxes: Sandboxes, owner: WorkerDirectory, purpose: str) -> None:
        self.sandboxes, self.kept = sandboxes, owner.kept
        self.settings = sandboxes.repository.settings
        self._directory = owner.for_evidence(purpose)
        self.was_partial = False  # whether the latest sandbox lacked a part of the set-up, or its services
        self.failed_prepare: PrepareFailed | None = None  # for operators alone

    @cached_property
    def set_up(self) -> SetUpRunner:
        return SetUpRunner(self.sandboxes, self._directory)

    @contextmanager
    def open(self, version: Version) -> Iterator[Sandbox]:
        """Raises CannotRun, also if the sandbox ends early."""
        lock = self._directory.root.with_suffix(".lock")
        with exclusive(lock, self.sandboxes.lease):
            try:
                with self._sandbox_with(version) as sandbox:
                    yield sandbox
            except PrepareFailed as error:  # its log may name internal hosts
                self.failed_prepare = error
                raise CannotRun(Remark.NO_ENVIRONMENT()) from error
            except (OutsideError, SandboxDied, OperationFailed) as error:
                raise CannotRun(Remark.NO_ENVIRONMENT(), str(error)) from error
            finally:
                if self._directory.root.exists():
                    discard(self._directory.root)
                lock.unlink()
                with suppress(DatabaseError), transaction.atomic():  # it also runs every hour
                    wake("clean", "volume")

    @contextmanager
    def _sandbox_with(self, version: Version) -> Iterator[Sandbox]:
        environment = home_directory.make(self._directory, self.sandboxes)
        manifests = version.installed_from or version.commit
        if projects := self._to_install(environment, manifests):
            with self.sandboxes.for_install(self._directory, environment) as sandbox:
                self._check_out(sandbox, manifests)
                self._install(sandbox, projects, environment)
            with exclusive(self._directory.lock_file, self.sandboxes.lease):  # until that sandbox has gone
                remove_tree(self._directory.exchange)  # the host writes there next
        with self.sandboxes.for_work(self._directory, environment) as sandbox:
            self._check_out(sandbox, version.commit)  # which also undoes what a package manager did to tracked files
            failure = self.settings.services and services_command.run(sandbox, self.settings.services)
            self.was_partial = bool(environment.failures or failure)
            yield sandbox

    def _check_out(self, sandbox: Sandbox, commit: str) -> None:
        repository, lease = self.sandboxes.repository, self.sandboxes.lease
        write_pack(self.kept, commit, self._directory.exchange / PACK, without=self.set_up.commit)
        checkout.clone(sandbox)
        unpack = f"git index-pack --stdin < {shlex.quote(str(sandbox.layout.exchange / PACK))}"
        sandbox.run(unpack, timeout_seconds=checkout.SECONDS)
        checkout.switch(sandbox, branch="under-test", base=commit)
        submodules = visibility.find(repository, commit, lease, copy=self.kept)
        submodules.check_out(sandbox, self._directory.layout(repository.mirror))

    def _to_install(self, environment: Environment, commit: str) -> list[Project]:
        """Returns the projects whose installation in the layer does not fit. `prepare` never runs on a change."""
        if environment.prepare and not environment.path:
            return []
        changed = [each.path for each in changed_files.between(self.kept, environment.commit, commit)]
        return [each for each in environment.projects if each.install and self._is_outdated(each, changed)]

    def _is_outdated(self, project: Project, changed: list[str]) -> bool:
        if any(_is_manifest(project, path) for path in changed):
            return True
        if project.ecosystem == "npm" and changed:
            manifest = self.sandboxes.repository.tree.read(posixpath.normpath(f"{project.directory}/package.json"))
            return bool(_BUILDS_AT_INSTALL.search(manifest or ""))
        return project.ecosystem == "python" and bool(changed and _INSTALLS_A_COPY.search(self.settings.prepare))

    def _install(self, sandbox: Sandbox, projects: list[Project], environment: Environment) -> None:
        for project in projects:
            result = commands.run(sandbox, project.directory, project.install, self.settings.prepare_timeout_seconds)
            if result.code != 0 and all(each.directory != project.directory for each in environment.failures):
                raise CannotRun(Remark.NOT_INSTALLABLE(), f"$ {project.install}\n{result.output}")


def _is_manifest(project: Project, path: str) -> bool:
    inside = posixpath.relpath(f"/{path}", f"/{project.directory}")
    return not inside.startswith("../") and bool(re.search(rf"(^|/)({MANIFESTS[project.ecosystem]})$", inside))
