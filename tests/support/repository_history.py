"""These run a backtest over a repository's past issues, with a model that accepts only the report of the typo."""

import json

from superagent.core.quality import trials
from superagent.core.quality.models import Trial
from superagent.ops import backtests
from superagent.work.run import run_row
from tests.support import typo_repository
from tests.support.model_scripts import assessed
from tests.support.world import configure

REPORTED = json.dumps(typo_repository.REPORT)  # as a prompt has it
DEBATE = "Should we rethink the greeting?"
PRICED = "models.default = { input_usd_per_mtok = 1, output_usd_per_mtok = 1 }"


def judge(call):
    return assessed() if REPORTED in call.text else assessed(target="undetermined", intent_evidence=[])


def listen(world):
    configure(f'sources.widgets.receive_all = ["issues", "comments"]\n{PRICED}')
    world.play(assess=judge)


def backtest(max_usd=2, days=30):
    return finish(backtests.start("widgets", days=days, max_usd=max_usd, by="test"))


def finish(trial):
    run_row(trials.KIND, trial.id)
    return Trial.objects.get(id=trial.id)


def outcomes(trial):
    return dict(trial.findings.values_list("thread", "outcome"))
