"""What `superagent rehearse` prints. With `--json`, standard output has only the JSON."""

import json
from functools import partial

import click
from django.template.defaultfilters import pluralize

from executor.llm import prices
from superagent.config import store
from superagent.config.causes import Cause
from superagent.config.text import one_line
from superagent.core.quality.models import Trial
from superagent.core.quality.trial_limits import TOKENS_PER_USD
from superagent.core.rehearsals.causes import RehearsalCause
from superagent.core.rehearsals.models import Case, Rehearsal
from superagent.core.rehearsals.score import Score
from superagent.core.tickets.spend_caps import MICRO, is_daily_cap
from superagent.demo.printing import without_controls

LONGEST_TITLE, LONGEST_NOTE = 70, 600
LINES_OF_A_FAILURE = 15
TO_GO_ON = "Run the same command again to go on. No finished case is repeated."
AT_LIMIT = "Run it again with a higher --max-usd to go on. The limit is for all that this rehearsal spends."
AT_DAILY_CAP = "Raise that cap, or wait for the next UTC day. Then run the same command again to go on."
CAVEAT = (
    "A model may have seen public history, a commit's message can give its fix away, and tests can reject a different, "
    "correct fix."
)

_tell = partial(click.echo, err=True)


def tell_of_start(rehearsal: Rehearsal) -> None:
    trial, model = rehearsal.trial, store.current().models.for_role("rehearsal")
    begins = "goes on" if rehearsal.head else "begins"
    _tell(
        f"Rehearsal {rehearsal.id} {begins}: {rehearsal.model} tries the last {rehearsal.last} provable fixes of "
        f"{click.format_filename(rehearsal.repository)}. The limit is ${trial.most_usd:g}. Nothing is written there."
    )
    if rehearsal.head:
        _tell(f"It began on {trial.created_at:%Y-%m-%d}, at the commit {rehearsal.head[:10]}. --new begins another.")
    if model and not prices.is_priced(model):
        _tell(f"The model's price is not known, so the limit is {round(trial.most_usd * TOKENS_PER_USD):,} tokens.")


def line_for(case: Case, rehearsal: Rehearsal) -> str:
    what = f"{case.commit[:10]} {one_line(case.title, LONGEST_TITLE)}"
    if case.state == Case.State.UNPROVEN:
        return without_controls(f"Passed over: {what}. {case.verdict}")
    number = rehearsal.cases.exclude(state=Case.State.UNPROVEN).filter(id__lte=case.id).count()
    effort = f"{_cost(case.micro_usd, case.tokens)}, {case.steps} step{pluralize(case.steps)}, {case.seconds:.0f} s"
    why = one_line(f"{case.verdict} {case.ending}", LONGEST_NOTE)
    return without_controls(f"[{number}/{rehearsal.last}] {case.get_state_display()}: {what} ({effort}) {why}".rstrip())


def tell_of_end(rehearsal: Rehearsal, *, as_json: bool) -> None:
    """Raises ClickException unless the rehearsal ran to its end or to its limit."""
    trial, cases = rehearsal.trial, list(rehearsal.cases.all())
    score = Score.of(cases)
    if as_json:
        click.echo(json.dumps(_as_json(rehearsal, cases, score), indent=2))
    if score.cases:
        click.echo(f"\n{_summary(score)}", err=as_json)
        _tell(CAVEAT)
        _tell("The panel has each transcript and diff, under Tickets > Rehearsals.")
    if trial.state == Trial.State.DONE and score.cases < rehearsal.last:
        _tell(f"It found no more usable fixes. {rehearsal.passed_over}")
    if trial.tokens:
        _tell(f"Spent {_cost(trial.micro_usd, trial.tokens)} in all.")
    if trial.state == Trial.State.AT_LIMIT:
        _tell(f"{trial.note} {AT_DAILY_CAP if is_daily_cap(trial.note) else AT_LIMIT}")
    elif trial.state != Trial.State.DONE:
        raise click.ClickException(without_controls(_failure(rehearsal, cases)))


def _summary(score: Score) -> str:
    share = score.share
    text = f"Resolved {score.resolved} of {score.cases}: {share.value:.0%}, "
    text += f"with a 95% interval from {share.low:.0%} to {share.high:.0%}."
    if tokens := score.tokens_per_resolved:
        text += f" Each resolved case cost {_cost(score.micro_usd_per_resolved or 0, tokens)}."
    return text


def _failure(rehearsal: Rehearsal, cases: list[Case]) -> str:
    note = Cause(rehearsal.trial.note)
    if not note.has(RehearsalCause.NO_USABLE_FIX):
        can_go_on = any(each.state != Case.State.UNPROVEN for each in cases)
        is_final = note.has(RehearsalCause.WORKER_CHANGED) or note.has(RehearsalCause.HISTORY_REWRITTEN)
        return f"{note}\n{TO_GO_ON}" if can_go_on and not is_final else note
    if not cases:
        return note
    command = [f"$ {cases[0].command}"] if cases[0].command and cases[0].output else []
    run = [*command, *cases[0].output.splitlines()[-LINES_OF_A_FAILURE:]]
    names = "--prepare and --verify" if rehearsal.path else "the Source's `prepare` and `verify`"
    return "\n".join(
        [note, *run, f"If its tests need more than was detected, {names} say how to install and run them."]
    )


def _cost(micro_usd: int, tokens: int) -> str:
    return f"${micro_usd / MICRO:.4f}" if micro_usd else f"{tokens:,} tokens"


def _as_json(rehearsal: Rehearsal, cases: list[Case], score: Score) -> dict[str, object]:
    trial, each_resolved = rehearsal.trial, score.micro_usd_per_resolved
    return {
        "id": rehearsal.id,
        "state": trial.state,
        "note": trial.note,
        "repository": rehearsal.repository,
        "model": rehearsal.model,
        "executor": rehearsal.executor,
        "prompt_version": rehearsal.prompt_version,
        "cases": score.cases,
        "resolved": score.resolved,
        "share": vars(score.share),
        "usd": trial.usd,
        "tokens": trial.tokens,
        "usd_per_resolved": each_resolved and each_resolved / MICRO,
        "results": [_case_as_json(each) for each in cases if each.state != Case.State.UNPROVEN],
        "unproven": [_commit_as_json(each) for each in cases if each.state == Case.State.UNPROVEN],
    }


def _commit_as_json(case: Case) -> dict[str, object]:
    return {"commit": case.commit, "title": case.title, "command": case.command, "reason": case.verdict}


def _case_as_json(case: Case) -> dict[str, object]:
    effort = {"usd": case.usd, "tokens": case.tokens, "steps": case.steps, "seconds": round(case.seconds, 1)}
    outcome = {"state": case.state, "issue": case.issue_url or None, "published": bool(case.published)}
    return _commit_as_json(case) | outcome | effort
