"""The operator's `prepare` command, which takes the place of automatic set-up."""

import os
import re
from pathlib import Path

from executor.sandbox.layout import Layout
from executor.setup_plan import Environment
from superagent.config import secret_patterns
from superagent.config.redaction import redact
from superagent.config.schema import RepositorySettings

# Where commands usually leave programs, as patterns below the home directory. The first found comes first on PATH.
VIRTUAL_ENVIRONMENTS = (
    *("repo/*", "*", "repo/*/*", ".virtualenvs/*", ".venvs/*"),
    *(".cache/pypoetry/virtualenvs/*", ".local/share/virtualenvs/*"),
)
PROGRAMS = ("repo/node_modules/.bin", "repo/*/node_modules/.bin", "repo/vendor/bin", "go/bin", ".cargo/bin", "bin")
MOST_ON_PATH = 20

LEFT_OUT = "# This line is not shown, as it may hold a credential."
_MAY_HOLD_A_CREDENTIAL = re.compile(
    r"(?i)token|passw|pwd=|secret|credential|bearer|http-basic|login|netrc|(?:auth|authorization|key)\b"
    r"|://[^/\s@]+@|(?:-u|--user)[ =]*\S+:"
)


class PrepareFailed(Exception):
    """`prepare` failed. The message is for the requester. The log, which may name internal hosts, is for operators."""

    def __init__(self, message: str, log: str) -> None:
        super().__init__(message)
        self.log = log


def secrets_of(settings: RepositorySettings) -> dict[str, str]:
    return {name: value for name, secret in settings.prepare_env.items() if (value := secret.get_secret_value())}


def without_credentials(command: str) -> str:
    """Returns the command as the worker and the panel see it: without any line that may hold a credential."""
    lines = secret_patterns.masked(redact(command)).replace("\\\n", " ").splitlines()
    return "\n".join(LEFT_OUT if _MAY_HOLD_A_CREDENTIAL.search(line) else line for line in lines)


def with_installed_programs(environment: Environment, home: Path, inside: Layout) -> Environment:
    """Returns the environment with the virtual environments and programs found in `home` on its PATH."""

    def found(patterns: tuple[str, ...], marks: tuple[str, ...] = ()) -> list[Path]:
        matches = (each for pattern in patterns for each in sorted(home.glob(pattern)))
        marked = (each for each in matches if all(os.path.lexists(each / mark) for mark in marks))
        names = (str(each.relative_to(home)) for each in marked)
        return [inside.home / name for name in names if name.isprintable() and ":" not in name]  # as PATH requires

    pythons = found(VIRTUAL_ENVIRONMENTS, ("pyvenv.cfg", "bin/python"))
    path = [*(each / "bin" for each in pythons), *found(PROGRAMS)][:MOST_ON_PATH]
    variables = {"VIRTUAL_ENV": str(pythons[0])} if pythons else {}
    return environment.model_copy(update={"path": tuple(map(str, path)), "variables": variables})
