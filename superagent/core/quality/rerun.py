"""The reviewed cases, judged again with today's rules, prompts and model."""

from django.db.models import Max

from policy.assessment import Shortfall
from superagent.config.redaction import redact
from superagent.core.evals.model_verdict import Judge, Outcome
from superagent.core.evals.models import Evidence, Reason
from superagent.core.ports.budget import Budget
from superagent.core.quality import questions
from superagent.core.quality.causes import TrialCause
from superagent.core.quality.models import Finding, Trial
from superagent.core.quality.reviews import rerunnable
from superagent.work.lease import Lease

MOST_CASES = 1_000
# The key says whether the Decision was right then, and whether today's answer is right.
OUTCOMES = {
    (True, True): Finding.Outcome.STILL_RIGHT,
    (True, False): Finding.Outcome.WORSE,
    (False, True): Finding.Outcome.BETTER,
    (False, False): Finding.Outcome.STILL_WRONG,
}


class Rerun:
    def __init__(self, trial: Trial, lease: Lease, budget: Budget) -> None:
        self._trial, self._lease, self._budget = trial, lease, budget
        # A rerun goes on with those that were cut short. After a finished one it measures anew, as models change.
        reruns = Trial.objects.filter(kind=Trial.Kind.RERUN)
        finished = reruns.filter(state=Trial.State.DONE).aggregate(last=Max("id"))["last"] or 0
        self._answered = Finding.objects.filter(trial__in=reruns.filter(id__gt=finished)).exclude(accepts=None)

    def findings(self) -> list[Finding]:
        columns = ["pk", "decision__thread__name", "decision__thread__title", "decision__thread__url"]
        return [
            Finding(trial=self._trial, key=str(pk), thread=name, title=title, url=url, decision_id=pk)
            for pk, name, title, url in rerunnable().order_by("-pk").values_list(*columns)[:MOST_CASES]
        ]

    def complete(self, finding: Finding) -> None:
        cases = Evidence.objects.filter(pk=finding.decision_id).exclude(worth_taking=None)
        if not (evidence := cases.select_related("decision__thread").first()):
            finding.outcome, finding.explanation = Finding.Outcome.NO_ANSWER, TrialCause.REVIEW_TAKEN_BACK()
            return
        policy, case = self._trial.policy_version.policy, evidence.shown
        finding.digest = questions.digest(evidence.decision.thread.source_id, case, policy)
        if earlier := self._answered.filter(key=finding.key, digest=finding.digest).first():
            finding.accepts, finding.codes, finding.explanation = earlier.accepts, earlier.codes, earlier.explanation
        elif policy.enabled_rules:
            verdict = Judge(case, self._lease, budget=self._budget).assess(policy.enabled_rules)
            finding.accepts, finding.explanation = verdict.outcome is Outcome.ACCEPT, redact(verdict.answer.reason)
            left_for = [Reason.DUPLICATE] if verdict.outcome is Outcome.DUPLICATE else verdict.shortfalls
            finding.codes = verdict.answer.matched if finding.accepts else list(left_for)
        else:
            finding.accepts, finding.codes = False, [Shortfall.NO_RULE_MATCHED]
        was_right, is_right = (each == evidence.worth_taking for each in (evidence.positive, finding.accepts))
        finding.outcome = OUTCOMES[was_right, is_right]
