"""What set-up is to do for a repository, and what came of it. These are stored as JSON, on disk and in the database."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from superagent.config.causes import Cause

Ecosystem = Literal["python", "npm", "go", "cargo", "maven"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class SetupStep(Record):
    """One bash command of set-up. It must also work on top of what an earlier commit's set-up left."""

    command: str
    required: bool = True  # if it fails, the project's later steps are left out


class Project(Record):
    """One directory that a package manager installs. Its commands run in that directory."""

    directory: str  # relative to the clone; "." is its root
    ecosystem: Ecosystem
    manager: str  # as people call it: uv, Poetry, pip, npm, pnpm, Yarn, Go, Cargo, Maven
    steps: tuple[SetupStep, ...] = ()  # empty if the project cannot be set up, and then a note says why
    tests: tuple[str, ...] = ()
    linters: tuple[str, ...] = ()
    install: str = ""  # what a worker runs after a manifest has changed
    add: str = ""  # how a worker adds a dependency, such as `uv add NAME`
    path: tuple[str, ...] = ()  # directories for PATH, as the sandbox sees them
    variables: dict[str, str] = {}  # for set-up and the worker; of two projects that set one, the first wins


class Plan(Record):
    projects: tuple[Project, ...] = ()
    notes: tuple[Cause, ...] = ()  # about a broken manifest, or a toolchain that is missing or differs
    has_gaps: bool = False  # whether a note tells of dependencies that no step installs
    # Texts that steps read, by their path below the home directory. Unlike a changed command, a changed text lets
    # set-up run on top of the last layer.
    files: dict[str, str] = {}
    # A few package files' addresses for each host that the lock files name, by which the proxy recognises file hosts.
    addresses: tuple[str, ...] = ()


class CommandResult(Record):
    directory: str
    command: str
    code: int | None  # None if it ran out of time
    output: str  # the end of the output, redacted


class Environment(Record):
    """What a finished set-up made. With `prepare`, the projects only tell how the tests run."""

    commit: str = ""
    prepare: str = ""  # the team's command, fit to show, if that took the place of the projects' steps
    projects: tuple[Project, ...] = ()
    notes: tuple[Cause, ...] = ()
    has_gaps: bool = False  # as in the Plan
    failures: tuple[CommandResult, ...] = ()
    path: tuple[str, ...] = ()  # directories for PATH, as the sandbox sees them
    variables: dict[str, str] = {}
    addresses: tuple[str, ...] = ()  # as in the Plan

    @property
    def is_partial(self) -> bool:
        return bool(self.failures) or (self.has_gaps and not self.prepare)
