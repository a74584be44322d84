"""How the demo looks in a terminal."""

import re
import textwrap

import click

WIDTH = 110

# A model's words could otherwise rewrite what the terminal shows.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def without_controls(text: str) -> str:
    return _CONTROL.sub("", text)


def heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)


def note(text: str) -> None:
    lines = textwrap.wrap(text, WIDTH, break_long_words=False, break_on_hyphens=False)
    click.echo(textwrap.indent("\n".join(lines), "  "))


def quote(text: str) -> None:
    click.secho(textwrap.indent(without_controls(text).strip(), "    │ ", lambda _: True), dim=True)
