"""What `superagent score` shows: each case on standard error as it is marked, and the figures on standard output."""

import json
from dataclasses import asdict

import click

from superagent.config import store
from superagent.config.text import one_line
from superagent.core.ports.budget import Budget
from superagent.core.tickets.spend_caps import MICRO
from superagent.ops.scoring import marking
from superagent.ops.scoring.figures import Figure, figures
from superagent.ops.scoring.marking import Mark
from superagent.ops.scoring.starter import starter_set

LONGEST_LINE = 300


def run(*, max_usd: float, max_tokens: int, only: str, as_json: bool) -> None:
    if not (model := store.current().models.for_role("eval")):
        raise click.ClickException("No model is configured. Add [models.default], or set SUPERAGENT_MODEL.")
    if not (cases := [each for each in starter_set() if only in each.id]):
        raise click.BadParameter(f"no case has {only!r} in its id", param_hint="--only")
    name, budget = f"{model.provider}:{model.name}", Budget(round(max_usd * MICRO), max_tokens)
    click.echo(f"Scoring {name} on {len(cases)} model-labelled cases, for at most ${max_usd:g}.", err=True)
    marks, cut_short = [], ""
    try:
        for mark in marking.marks(cases, budget):
            marks.append(mark)
            _show(mark)
    except (marking.CutShort, KeyboardInterrupt) as error:
        cut_short = str(error) or "Interrupted."
    found, usd = figures(marks), budget.micro_usd / MICRO
    if as_json:
        shares = {key: {"hits": each.hits, "total": each.total, **asdict(each.share)} for key, each in found.items()}
        run = {"model": name, "usd": usd, "tokens": budget.tokens, "cut_short": cut_short or None}
        click.echo(json.dumps(run | {"figures": shares, "cases": [_row(mark) for mark in marks]}, indent=1))
    elif found["valid"].total:
        click.echo("\n".join([f"\n{'':30}{'Cases':>9}{'Share':>7}   95% interval", *map(_line, found.values())]))
        click.echo(f"\nSpent: {f'${usd:.4f}' if usd else 'no known price'}, {budget.tokens:,} tokens.")
    if unanswered := len(cases) - found["valid"].total:
        raise click.ClickException(f"{unanswered} of {len(cases)} cases got no answer. {cut_short}".strip())


def _show(mark: Mark) -> None:
    got, expected = f"{mark.got} {mark.ticket}".strip(), f"{mark.labelled.expect} {mark.labelled.ticket}".strip()
    if mark.is_right:
        click.echo(f"ok  {mark.labelled.id}: {got}", err=True)
    else:
        click.secho(f"NO  {mark.labelled.id}: {got}, expected {expected}", bold=True, err=True)
        click.secho(f"    {one_line(mark.explanation, LONGEST_LINE)}", dim=True, err=True)


def _row(mark: Mark) -> dict[str, object]:
    label = {"id": mark.labelled.id, "topic": mark.labelled.topic, "expected": mark.labelled.expect}
    got = {"got": mark.got, "ticket": mark.ticket or None, "right": mark.is_right, "explanation": mark.explanation}
    return {**label, **got}


def _line(figure: Figure) -> str:
    share, counted = figure.share, f"{figure.label:30}{f'{figure.hits}/{figure.total}':>9}"
    return counted if share.value is None else f"{counted}{share.value:7.0%}   {share.low:.0%} to {share.high:.0%}"
