"""Setting a repository up in one directory: the detected projects' steps, or else the operator's `prepare`."""

import json
import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from django.db import Error as DatabaseError
from django.utils.crypto import salted_hmac

from executor.directories import SandboxDirectory
from executor.environment import checkout, setup_status
from executor.environment.detection.find_projects import detect
from executor.environment.sandboxes import Sandboxes
from executor.environment.setup import commands, prepare
from executor.environment.submodules import visibility
from executor.environment.submodules.checkout import Submodules
from executor.locks import exclusive
from executor.sandbox.session import OperationFailed, Sandbox, SandboxDied
from executor.sandbox.start import PYTHON
from executor.setup_plan import CommandResult, Environment
from superagent.config.redaction import redact
from superagent.core.ports.failures import Refused
from superagent.core.tickets.speech import wording

TIDY_SECONDS = 300
EXCLUDE_SCRIPT = Path(__file__).with_name("exclude_leftovers.py")
ENDED_EARLY = "The sandbox ended while this ran."
NO_ROOM = "Set-up ran out of disk space, so all that it had installed was removed."


class SetUpRunner:
    """Runs set-up for the default branch as it is now. `directory` only tells the paths that commands will see."""

    def __init__(self, sandboxes: Sandboxes, directory: SandboxDirectory) -> None:
        self.sandboxes, self.log = sandboxes, ""
        repository = self._repository = sandboxes.repository
        self.source, self.commit = repository.set_up_for, repository.tree.commit
        self._settings = repository.settings
        self._plan = detect(repository.tree, sandboxes.toolchains, sandboxes.registries, sandboxes.inside(directory))

    @property
    def is_needed(self) -> bool:
        return bool(self._settings.prepare) or any(project.steps for project in self._plan.projects)

    @cached_property
    def detected(self) -> Environment:
        """The environment as it will be if every step succeeds."""
        plan, commit = self._plan, self.commit
        facts = Environment(
            commit=commit, projects=plan.projects, notes=plan.notes, has_gaps=plan.has_gaps, addresses=plan.addresses
        )
        if self._settings.prepare:
            return facts.model_copy(update={"prepare": prepare.without_credentials(self._settings.prepare)})
        path = tuple(each for project in plan.projects for each in project.path)
        variables = {name: value for project in reversed(plan.projects) for name, value in project.variables.items()}
        return facts.model_copy(update={"path": path, "variables": variables})

    @cached_property
    def key(self) -> str:
        """A fingerprint that changes when set-up has to start from nothing."""
        sandboxes, settings = self.sandboxes, self._settings
        steps = [(each.directory, [step.command for step in each.steps]) for each in self._plan.projects]
        facts = [
            [settings.prepare, prepare.secrets_of(settings)] if settings.prepare else [steps, self.detected.variables],
            [] if settings.prepare else [each.url for each in sandboxes.registries],
            [settings.env, list(map(str, settings.path)), sandboxes.toolchains.versions],
            [self._submodules.names, setup_status.rebuild_count(self.source)],
        ]
        return _fingerprint(facts)

    @cached_property
    def remedies(self) -> str:
        """A fingerprint of the settings whose change can mend a failure, but is no reason to start from nothing."""
        credentials = [sorted(each.credentials.spellings) for each in self.sandboxes.registries if each.credentials]
        execution = self.sandboxes.execution.model_dump(mode="json")
        return _fingerprint([credentials, self._settings.prepare_timeout_seconds, execution])

    @contextmanager
    def recorded_as_running(self) -> Iterator[None]:
        """Records set-up as running around all its attempts, and records an error. The caller records a success."""
        started_at = setup_status.record_start(self.source, self.detected)
        try:
            yield
        except BaseException as error:
            has_failed = isinstance(error, prepare.PrepareFailed | Refused)
            state = setup_status.State.FAILED if has_failed else setup_status.State.INTERRUPTED
            with suppress(DatabaseError):
                why = redact(str(error)) if isinstance(error, Refused) else ""
                setup_status.record_abort(self.source, started_at, state, why)
            raise

    def run(self, directory: SandboxDirectory) -> Environment:
        """Sets up a directory that holds nothing of a worker's. Raises PrepareFailed, but returns a step's failure."""
        if self._settings.prepare:
            return self._run_prepare(directory)
        failures: list[CommandResult] = []
        with self.sandboxes.for_set_up(directory, self.detected) as sandbox:
            self._check_out(sandbox, directory)
            try:
                self._run_steps(sandbox, failures)
            except SandboxDied:
                self.add_to_log(f"{ENDED_EARLY}\n")
            else:
                self._tidy(sandbox)
        if sandbox.has_filled_disk:
            self._clear(directory)
            failures.insert(0, CommandResult(directory=".", command="", code=commands.NOT_STARTED, output=NO_ROOM))
        return self.detected.model_copy(update={"failures": tuple(failures)})

    def add_to_log(self, text: str) -> None:
        self.log += text
        setup_status.add_to_log(self.source, text)

    @cached_property
    def _submodules(self) -> Submodules:
        return visibility.find(self._repository, self.commit, self.sandboxes.lease)

    def _check_out(self, sandbox: Sandbox, directory: SandboxDirectory) -> None:
        checkout.clone(sandbox)
        checkout.switch(sandbox, branch=self._repository.remote.default_branch, base=self.commit)
        self._submodules.check_out(sandbox, directory.layout(self._repository.mirror))

    def _run_prepare(self, directory: SandboxDirectory) -> Environment:
        seconds = self._settings.prepare_timeout_seconds
        with self.sandboxes.for_prepare(directory, prepare.secrets_of(self._settings)) as sandbox:
            self._check_out(sandbox, directory)
            result = self._run_logged(sandbox, ".", self._settings.prepare, seconds, shown=self.detected.prepare)
            if result.code == 0:
                self._tidy(sandbox)
        if sandbox.has_filled_disk:
            self._clear(directory)
            raise prepare.PrepareFailed(wording.PREPARE_FAILED.format(how="ran out of disk space"), result.output)
        if result.code != 0:
            how = f"took more than {seconds} s" if result.code is None else commands.describe_exit(result)
            raise prepare.PrepareFailed(wording.PREPARE_FAILED.format(how=how), result.output)
        return prepare.with_installed_programs(self.detected, directory.home, sandbox.layout)

    def _clear(self, directory: SandboxDirectory) -> None:
        """Removes what a set-up made that filled the disk. It is incomplete, and would be kept for a week."""
        with exclusive(directory.lock_file, self.sandboxes.lease):
            directory.clear()
        self.add_to_log(f"{NO_ROOM}\n")

    def _run_steps(self, sandbox: Sandbox, failures: list[CommandResult]) -> None:
        """Runs all projects' steps within one time limit. A step for which no time is left counts as a failure."""
        deadline = time.monotonic() + self._settings.prepare_timeout_seconds
        for name, text in self._plan.files.items():
            with suppress(OperationFailed):  # the step that reads it will say so
                sandbox.write(f"~/{name}", text)
        for project in self._plan.projects:
            for step in project.steps:
                try:
                    result = self._run_logged(sandbox, project.directory, step.command, deadline - time.monotonic())
                except SandboxDied:
                    where = {"directory": project.directory, "command": step.command}
                    failures.append(CommandResult(**where, code=commands.NOT_STARTED, output=ENDED_EARLY))
                    raise
                if result.code != 0:
                    failures.append(result)
                    if step.required:
                        break

    def _run_logged(
        self, sandbox: Sandbox, directory: str, command: str, seconds: float, *, shown: str = ""
    ) -> CommandResult:
        self.add_to_log(f"$ {commands.as_typed(directory, shown or command)}\n")
        result = commands.run(sandbox, directory, command, seconds)
        # The output is indented, so that only a command starts a line with a dollar sign.
        lines = [*result.output.splitlines(), *([] if result.code == 0 else [f"It {commands.describe_exit(result)}."])]
        self.add_to_log("".join(f"  {line}\n" for line in lines))
        return result

    def _tidy(self, sandbox: Sandbox) -> None:
        """Resets the clone and hides set-up's leftovers, so that they join no worker's commit, even by `git add -A`."""
        reset = f"git -c core.hooksPath=/dev/null reset --quiet --hard {self.commit}"
        exclude = shlex.join([*PYTHON, "-c", EXCLUDE_SCRIPT.read_text()])
        with suppress(OperationFailed):  # without a clone there is nothing to tidy, and each Ticket makes its own
            sandbox.run(f"{reset}; {exclude}", timeout_seconds=TIDY_SECONDS)


def _fingerprint(facts: object) -> str:
    """Returns a keyed hash of the facts, which gives away no secret among them."""
    return salted_hmac("set-up", json.dumps(facts, sort_keys=True), algorithm="sha256").hexdigest()
