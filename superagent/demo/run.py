"""Setting the demo up, and taking it down."""

import secrets
import signal
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import click

from executor.sandbox.bubblewrap import why_it_cannot_start
from superagent.config.schema import model_from_environment
from superagent.demo import project, scripted_model
from superagent.demo.configuration import github_tables, model_table
from superagent.demo.panel_visitor import Visitor
from superagent.demo.printing import heading, note
from superagent.demo.scenes import duplicate, fix, merge, question, stop, stranger, track_record, unasked
from superagent.demo.stack import Overdue, Stack, StackError
from superagent.demo.standins.github import GitHub
from superagent.demo.standins.model import ScriptedModel
from superagent.demo.story import Story

MADE_UP_PRICE = "input_usd_per_mtok = 1\noutput_usd_per_mtok = 1\n"


def run(*, once: bool, port: int) -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with ExitStack() as cleanup:
        directory = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="superagent-demo-")))
        github = cleanup.enter_context(GitHub(directory / "github"))
        repository = github.create_repository("acme/widgets", project.FILES)
        heading("Superagent demo")
        note("The stack is the real one, in a throwaway directory. GitHub is a local stand-in over real git.")
        model = None if model_from_environment() else cleanup.enter_context(ScriptedModel(scripted_model.script))
        toml = github_tables(github, every_issue=True) + _model_and_sandbox_tables(model)
        stack = cleanup.enter_context(Stack(directory))
        try:
            note("Starting Redis, the web server, the workers and the scheduler…")
            stack.configure(toml)
            stack.start(port)
            github.webhook_url = f"{stack.url}/webhooks/github/main/"
            story = Story(stack, github, repository)
            fix.play(story, unasked.play(story), model)
            stranger.play(story)
            _play(story, partial(question.play, is_scripted=bool(model)), stop.play)
            if once:
                heading("Done: the pull request for the typo was opened, and its branch holds the fix.")
            else:
                _leave_panel_open(story)
        except StackError as error:
            raise click.ClickException(str(error)) from error


def _play(story: Story, *scenes: Callable[[Story], None]) -> None:
    """Play scenes that the demo can do without: with a real model, a scene that takes too long is skipped."""
    for scene in scenes:
        try:
            scene(story)
        except Overdue:
            if not model_from_environment():
                raise
            note("This is taking too long, so the demo moves on.")


def _model_and_sandbox_tables(model: ScriptedModel | None) -> str:
    obstacle = why_it_cannot_start()
    if real := model_from_environment():
        if obstacle:
            raise click.ClickException(
                f"A real model needs the sandbox, which cannot start here: {obstacle}\n"
                "Unset SUPERAGENT_MODEL to see the demo with a scripted one."
            )
        note(f"The model is real: {real.provider}:{real.name}. Its worker runs in a bubblewrap sandbox.")
        return ""
    assert model
    note("The model is scripted, at a made-up price. Set SUPERAGENT_MODEL and its provider's key to watch a real one.")
    toml = model_table(model) + MADE_UP_PRICE
    if obstacle:
        note(f"The script's commands run without a sandbox, as none can start here: {obstacle}")
        return toml + '[execution]\nsandbox = "none"\n'
    note("Its commands run in a bubblewrap sandbox.")
    return toml


def _leave_panel_open(story: Story) -> None:
    """Play the scenes that put something on each page of the panel, then keep the panel open until Ctrl-C."""
    stack, password = story.stack, secrets.token_urlsafe(9)
    stack.run("createsuperuser", "--noinput", "--username=demo", "--email=", DJANGO_SUPERUSER_PASSWORD=password)
    _play(story, duplicate.play, merge.play, partial(track_record.play, visitor=Visitor(stack, "demo", password)))
    heading(f"The panel is open at {stack.url}/")
    note(f"Sign in as demo, with the password {password}")
    note("Ctrl-C ends the demo and deletes everything.")
    with suppress(KeyboardInterrupt):
        stack.until("Ctrl-C", lambda: None, seconds=float("inf"))
