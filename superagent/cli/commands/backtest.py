"""`superagent backtest`: runs the Trial, unless the worker role has taken it, and prints what is found."""

import threading
import time
from collections import Counter
from functools import partial

import click
from django.db import connection

from superagent.config.text import one_line
from superagent.core.declined import Declined
from superagent.core.ports import model_outage
from superagent.core.quality import trials
from superagent.core.quality.causes import TrialCause
from superagent.core.quality.models import Finding, Trial
from superagent.ops import backtests
from superagent.work.models import Work
from superagent.work.pause import is_paused
from superagent.work.run import run_row

LOOK_SECONDS = 0.25
LONGEST_TITLE, LONGEST_ERROR = 80, 600
PAUSED = "Work is paused. The backtest goes on when it is resumed."

_tell = partial(click.echo, err=True)


def run(source: str, days: int, max_usd: float) -> None:
    try:
        trial = backtests.start(source, days=days, max_usd=max_usd, by="backtest")
    except Declined as error:
        raise click.ClickException(str(error)) from error
    _tell(f"Reading the last {days} days of {source}. The limit is ${max_usd:g}. Nothing is written or started.")
    for note in backtests.assumptions(trial):
        _tell(f"Note: {note.text} ({note.setting})")
    try:
        outcomes = _follow(trial)
    except KeyboardInterrupt:
        trials.stop(trial.id, TrialCause.TRIAL_INTERRUPTED())
        raise
    counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()) or "nothing was written then"
    _tell(f"{outcomes.total()} of {trial.total or 0} Threads: {counts}.")
    for note in backtests.obstacles(trial):
        _tell(f"Note: {note.text} ({note.setting})")
    _tell(f"Spent ${trial.usd:.4f} on {trial.tokens:,} tokens. The panel's Review page has what was assessed.")
    again = f"{trial.note} Run it again to go on: what has been judged is not asked twice."
    if trial.state == Trial.State.AT_LIMIT:
        _tell(again)
    elif trial.state != Trial.State.DONE:
        raise click.ClickException(again)


def _follow(trial: Trial) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    holder, last, told = None, 0, ""
    while True:
        if work := Work.objects.filter(kind=trials.KIND, key=trial.id).exclude(error="").first():
            if model_outage.ends_a_command(work) or not model_outage.is_waiting(work):
                trials.stop(trial.id, work.error, Trial.State.FAILED)
            elif work.error != told:
                _tell(one_line(told := work.error, LONGEST_ERROR))
        if is_paused() and told != PAUSED:
            _tell(told := PAUSED)
        trial.refresh_from_db()
        for finding in trial.findings.filter(id__gt=last).order_by("id"):
            outcomes[finding.outcome] += 1
            last = finding.id
            click.echo(f"[{outcomes.total()}/{trial.total or '?'}] {_line(finding)}")
        if not trial.is_running:
            return outcomes
        if not (holder and holder.is_alive()):
            holder = threading.Thread(target=_run_trial, args=[trial.id], daemon=True)
            holder.start()
        time.sleep(LOOK_SECONDS)


def _run_trial(trial_id: int) -> None:
    try:
        run_row(trials.KIND, trial_id)
    finally:
        connection.close()


def _line(finding: Finding) -> str:
    why = finding.explanation if finding.outcome == Finding.Outcome.NO_ANSWER else ", ".join(finding.codes)
    what = f"{finding.get_outcome_display().lower()} ({one_line(why, 200)})"
    return f"{finding.thread}  {what}  {one_line(finding.title, LONGEST_TITLE)}"
