"""Starting, running and ending a Trial. Each Finding is committed by itself, so a kill loses at most one call."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from policy import versions
from superagent.config import store
from superagent.config.causes import Cause
from superagent.config.redaction import redact
from superagent.core.declined import Declined
from superagent.core.ports.assessor import InvalidAnswer, NoAnswer, assessor
from superagent.core.ports.budget import Budget, BudgetSpent
from superagent.core.ports.failures import OutsideError
from superagent.core.ports.model_outage import ModelUnavailable
from superagent.core.quality.backtest import Backtest, settings_to_assume
from superagent.core.quality.causes import TrialCause
from superagent.core.quality.models import Finding, Trial
from superagent.core.quality.rerun import Rerun
from superagent.core.quality.reviews import rerunnable
from superagent.core.quality.trial_limits import MOST_USD, TOKENS_PER_USD
from superagent.core.threads.models import Source
from superagent.core.tickets.spend_caps import MICRO, DailyCapReached
from superagent.work.lease import Lease
from superagent.work.models import FAILURES_IN_A_ROW, Priority
from superagent.work.run import Postponed
from superagent.work.wake import cancel, wake

KIND = "trial"


@transaction.atomic
def start(source: Source | None, *, days: int = 0, max_usd: float, by: str) -> Trial:
    """Start a backtest of the Source, or with None a rerun. An unfinished equal Trial goes on to the new limit."""
    most_micro_usd = micro_usd_of_limit(max_usd)
    store.lock()
    if not store.current().models.for_role("eval"):
        raise Declined(_("No model is configured. Add [models.default], or set SUPERAGENT_MODEL."))
    if not (source or rerunnable().exists()):
        raise Declined(_("No assessment has been reviewed yet."))
    kind, version = Trial.Kind.BACKTEST if source else Trial.Kind.RERUN, versions.current()
    trial = Trial.objects.filter(kind=kind, source=source, state=Trial.State.RUNNING).first()
    assumed = settings_to_assume(source, version.policy) if source else []
    if trial and (trial.days, trial.policy_version, trial.assumed) != (days, version, assumed):
        stop(trial.id, TrialCause.TRIAL_REPLACED())
        trial = None
    trial = trial or Trial.objects.create(
        kind=kind, source=source, days=days, policy_version=version, assumed=assumed, by=by, most_micro_usd=0
    )
    trial.most_micro_usd = most_micro_usd
    trial.save(update_fields=["most_micro_usd"])
    wake(KIND, trial.id, Priority.LAUNCH)
    return trial


def micro_usd_of_limit(max_usd: float) -> int:
    if not 0 <= max_usd <= MOST_USD:
        raise Declined(_("The spend limit must be from 0 to %(limit)s dollars.") % {"limit": f"{MOST_USD:,}"})
    return round(max_usd * MICRO)


@transaction.atomic
def stop(trial_id: int, note: str, state: Trial.State = Trial.State.STOPPED) -> None:
    end(trial_id, state, note)
    cancel(KIND, trial_id)


def run_trial(lease: Lease) -> None:
    trial = Trial.objects.get(id=int(lease.key))
    if not trial.is_running:
        return
    state, note = Trial.State.DONE, Cause()
    try:
        assessor().require_model(lease)
        _find_all(trial, lease)
    except ModelUnavailable as outage:
        raise Postponed(outage, outage.seconds) from outage
    except (BudgetSpent, DailyCapReached) as limit:
        state, note = Trial.State.AT_LIMIT, Cause(limit)
    except (NoAnswer, OutsideError) as error:
        state, note = Trial.State.FAILED, Cause(error).cleaned(redact)
    with lease.atomic():
        end(trial.id, state, note)


def _find_all(trial: Trial, lease: Lease) -> None:
    budget = TrialBudget(0, 0, trial_id=trial.id)
    run = Backtest(trial, lease, budget) if trial.kind == Trial.Kind.BACKTEST else Rerun(trial, lease, budget)
    found = set(trial.findings.values_list("key", flat=True))
    waiting = [each for each in run.findings() if each.key not in found]
    with lease.atomic():
        Trial.objects.filter(id=trial.id).update(total=len(found) + len(waiting))
    failures = 0
    for finding in waiting:
        try:
            run.complete(finding)
        except NoAnswer as error:
            finding.outcome, finding.explanation = Finding.Outcome.NO_ANSWER, Cause(error).cleaned(redact)
            # A refused answer says something about the model. Only calls that fail count towards giving up.
            failures = 0 if isinstance(error, InvalidAnswer) else failures + 1
            if failures == FAILURES_IN_A_ROW:
                raise
        else:
            failures = 0 if finding.decision_id else failures
        with lease.atomic():
            finding.save()


def end(trial_id: int, state: Trial.State, note: str) -> None:
    Trial.objects.filter(id=trial_id, state=Trial.State.RUNNING).update(state=state, note=note)


@dataclass
class TrialBudget(Budget):
    """A Budget that is kept on the Trial's row, in the ledger's transactions, so the limit holds through a kill."""

    trial_id: int = 0

    def require_room(self, micro_usd: int, tokens: int) -> None:
        trial = Trial.objects.select_for_update(no_key=True).get(id=self.trial_id)
        most_tokens = trial.most_micro_usd * TOKENS_PER_USD // MICRO
        Budget(trial.most_micro_usd, most_tokens, trial.micro_usd, trial.tokens).require_room(micro_usd, tokens)

    def add(self, micro_usd: int, tokens: int, steps: int = 0) -> None:
        Trial.objects.filter(id=self.trial_id).update(micro_usd=F("micro_usd") + micro_usd, tokens=F("tokens") + tokens)
