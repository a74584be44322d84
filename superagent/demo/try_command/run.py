"""Setting a try up, and taking it down. This process joins the throwaway installation, as a second role would."""

import logging
import os
import shutil
import signal
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click
import django

from executor.sandbox.bubblewrap import why_it_cannot_start
from superagent.demo.stack import NOT_INHERITED, Stack, StackError
from superagent.demo.standins.github import GitHub
from superagent.demo.try_command.installation import UsersInstallation
from superagent.demo.try_command.local_repository import LocalRepository, RepositoryError


def run(path: Path, request: str, *, execution: Mapping[str, Any], source: Mapping[str, Any]) -> None:
    """`execution` and `source` hold settings for the configuration's `execution` table and for the Source's table."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        local, installation = LocalRepository(path), UsersInstallation()
        with ExitStack() as cleanup:
            directory = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="superagent-try-")))
            github = cleanup.enter_context(GitHub(directory / "github", login="superagent"))
            stack = cleanup.enter_context(Stack(directory))
            _join(stack)
            from superagent.demo.try_command import configure, conversation

            configure.choose_model(installation)
            configure.borrow_registries(installation)
            _check_machine()
            repository = configure.connect(local, github, execution=execution, source=source)
            stack.start()
            conversation.run(stack, local, repository, request)
    except (RepositoryError, StackError) as error:
        raise click.ClickException(str(error)) from error


def _join(stack: Stack) -> None:
    for name in NOT_INHERITED:
        os.environ.pop(name, None)
    os.environ.update(stack.environment)
    django.setup()
    logging.disable(logging.INFO)


def _check_machine() -> None:
    if obstacle := why_it_cannot_start():
        raise click.ClickException(f"A real model needs the sandbox, which cannot start here: {obstacle}")
    if not (shutil.which("redis-server") or shutil.which("valkey-server")):
        raise click.ClickException("Neither redis-server nor valkey-server is installed. Install one.")
