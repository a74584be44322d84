"""Setting the demo up, and taking it down."""

import secrets
import signal
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import click

from executor.sandbox.bubblewrap import why_it_cannot_start
from superagent.config.schema import model_from_environment
from superagent.demo import typo
from superagent.demo.configuration import github_tables, model_table
from superagent.demo.stack import Stack, StackError
from superagent.demo.standins.github import GitHub
from superagent.demo.standins.model import ScriptedModel
from superagent.demo.story import Story, heading, note


def run(*, once: bool, port: int) -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with ExitStack() as cleanup:
        directory = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="superagent-demo-")))
        github = cleanup.enter_context(GitHub(directory / "github"))
        heading("Superagent demo")
        note("The stack is the real one, in a throwaway directory. GitHub is a local stand-in over real git.")
        toml = github_tables(github) + _choose_model_and_sandbox(cleanup)
        stack = cleanup.enter_context(Stack(directory))
        try:
            note("Starting Redis, the web server, the workers and the scheduler…")
            stack.configure(toml)
            stack.start(port)
            github.webhook_url = f"{stack.url}/webhooks/github/main/"
            story = Story(stack, github, github.create_repository("acme/widgets", typo.FILES))
            story.accepted_request()
            story.refused_stranger()
            if once:
                heading("Done: the pull request was opened, and its branch holds the fix.")
            else:
                _leave_panel_open(stack)
        except StackError as error:
            raise click.ClickException(str(error)) from error


def _choose_model_and_sandbox(cleanup: ExitStack) -> str:
    obstacle = why_it_cannot_start()
    if real := model_from_environment():
        if obstacle:
            raise click.ClickException(
                f"A real model needs the sandbox, which cannot start here: {obstacle}\n"
                "Unset SUPERAGENT_MODEL to see the demo with a scripted one."
            )
        note(f"The model is real: {real.provider}:{real.name}. Its worker runs in a bubblewrap sandbox.")
        return ""
    note("The model is scripted. Set SUPERAGENT_MODEL, and its provider's key, to watch a real one.")
    toml = model_table(cleanup.enter_context(ScriptedModel(typo.script)))
    if obstacle:
        note(f"The script's commands run without a sandbox, as none can start here: {obstacle}")
        return toml + '[execution]\nsandbox = "none"\n'
    note("Its commands run in a bubblewrap sandbox.")
    return toml


def _leave_panel_open(stack: Stack) -> None:
    password = secrets.token_urlsafe(9)
    stack.run("createsuperuser", "--noinput", "--username=demo", "--email=", DJANGO_SUPERUSER_PASSWORD=password)
    heading(f"The panel is open at {stack.url}/")
    note(f"Sign in as demo, with the password {password}")
    note("Ctrl-C ends the demo and deletes everything.")
    with suppress(KeyboardInterrupt):
        stack.until("Ctrl-C", lambda: None, seconds=float("inf"))
