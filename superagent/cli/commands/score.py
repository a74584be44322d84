"""`superagent score`: how the model that judges does on the starter set."""

import math

import click
import django


@click.command()
@click.option("--max-usd", default=2.0, show_default=True, type=click.FloatRange(0, 1e6), help="The most to spend.")
@click.option(
    "--max-tokens",
    default=1_000_000,
    show_default=True,
    type=click.IntRange(0),
    help="The most to use. Only this bounds a model of unknown price.",
)
@click.option("--only", default="", metavar="TEXT", help="Only the cases with this in their id, like zh/ or /assess/.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures and every case as JSON.")
def score(max_usd: float, max_tokens: int, only: str, as_json: bool) -> None:
    """Score the model for Evals on the starter set. Starts no work.

    Exits with 0 if every case was answered, however well.
    """
    if math.isnan(max_usd):
        raise click.BadParameter("must be a number", param_hint="--max-usd")
    django.setup()
    from superagent.cli.commands.score_output import run
    from superagent.ops.database import prepare

    prepare()
    run(max_usd=max_usd, max_tokens=max_tokens, only=only, as_json=as_json)
