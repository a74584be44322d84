"""Configuring the throwaway installation."""

import re
from collections.abc import Mapping
from typing import Any

import click

from executor.llm import prices
from executor.llm.limits import Limits
from executor.llm.providers import connect as providers
from superagent.config import store
from superagent.config.schema import model_from_environment
from superagent.config.store import Document
from superagent.demo.printing import note
from superagent.demo.standins.github import GitHub, Repository
from superagent.demo.try_command.installation import Unreadable, UsersInstallation
from superagent.demo.try_command.local_repository import BASE, LocalRepository
from superagent.ops.configuration import config_change
from superagent.ops.configuration.config_file import BadConfiguration
from superagent.ops.database import prepare

SOURCE = "local"
NO_MODEL = (
    "No model is configured. Set SUPERAGENT_MODEL and its provider's key, like this:\n"
    "  export SUPERAGENT_MODEL=deepseek:deepseek-flash DEEPSEEK_API_KEY=..."
)


def choose_model(installation: UsersInstallation) -> None:
    """Copy the installation's models. As everywhere, SUPERAGENT_MODEL is the model until another is configured."""
    given = model_from_environment()
    try:
        tables = installation.tables("models")
    except Unreadable as error:
        if not given:
            raise click.ClickException(f"Your installation's model cannot be read: {error}\n{NO_MODEL}") from error
        note(f"Your installation's model cannot be read: {error}")
        tables = {}
    if not (given or tables):
        raise click.ClickException(NO_MODEL)
    prepare()
    _apply({"models": tables})
    models = store.current().models
    judge, worker = models.for_role("eval"), models.for_role("worker")
    if not (judge and worker):
        raise click.ClickException(NO_MODEL)
    try:
        providers.connect(judge, Limits())
        providers.connect(worker, Limits())
    except providers.Unusable as error:
        raise click.ClickException(str(error)) from error
    origin = "SUPERAGENT_MODEL" if worker == given else "your installation"
    note(f"The model is {worker.provider}:{worker.name}, from {origin}.")
    if not prices.is_priced(worker):
        note("Its price is not known, so only the caps on tokens and steps bound what it costs.")


def borrow_registries(installation: UsersInstallation) -> None:
    """Copy the installation's registries. If it has none, set-up uses those of this machine's package managers."""
    try:
        tables = installation.tables("registries")
    except Unreadable as error:
        note(f"Your installation's registries cannot be read: {error}")
        return
    if tables:
        _apply({"registries": tables})
        note(f"These registries are your installation's: {', '.join(sorted(tables))}.")


def connect(
    local: LocalRepository, github: GitHub, *, execution: Mapping[str, Any], source: Mapping[str, Any]
) -> Repository:
    """Configure a Source on the GitHub stand-in, and return the stand-in's repository, which holds a copy of HEAD."""
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", local.root.name.removesuffix(".git"))[:50].strip("-") or "repository"
    repository = github.create_repository(f"local/{name}", {}, default_branch=BASE, private=True)
    account = {
        "api_url": github.url,
        "token": github.token,
        "login": github.agent.login,
        "webhook_secret": github.webhook_secret,
        "poll_seconds": 0,
        "commit_name": "Superagent",
        "commit_email": "superagent@localhost",
    }
    # No path needs protecting: no CI runs what lands on a local branch.
    table = {"kind": "github", "account": "main", "repository": repository.full_name, "protected_paths": [], **source}
    _apply({"github": {"main": account}, "sources": {SOURCE: table}, "execution": dict(execution)})
    note(f"The work starts from {local.head[:10]}, the HEAD of {click.format_filename(local.root)}.")
    if local.has_uncommitted_changes:
        note("Your uncommitted changes stay as they are, and the agent does not see them.")
    local.copy_to(repository.path)
    note("Starting the stack in a throwaway directory…")
    return repository


def _apply(changes: Document) -> None:
    try:
        config_change.apply(changes, author="try")
    except BadConfiguration as error:
        raise click.ClickException(str(error)) from error
