"""The reviewed cases, judged again with today's rules, prompts and model."""

from superagent.config.redaction import redact
from superagent.core.evals.model_verdict import Judge, Outcome
from superagent.core.ports.budget import Budget
from superagent.core.quality.models import Finding, Review, Trial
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

    def findings(self) -> list[Finding]:
        columns = ["pk", "decision__thread__name", "decision__thread__title", "decision__thread__url"]
        return [
            Finding(trial=self._trial, key=str(pk), thread=name, title=title, url=url, decision_id=pk)
            for pk, name, title, url in rerunnable().order_by("-pk").values_list(*columns)[:MOST_CASES]
        ]

    def complete(self, finding: Finding) -> None:
        evidence = rerunnable().select_related("decision__review").filter(pk=finding.decision_id).first()
        if not evidence:
            finding.outcome, finding.explanation = Finding.Outcome.NO_ANSWER, "Its review was taken back."
            return
        accepts = False
        if rules := self._trial.policy_version.policy.enabled_rules:
            verdict = Judge(evidence.shown, self._lease, budget=self._budget).assess(rules)
            accepts, finding.explanation = verdict.outcome is Outcome.ACCEPT, redact(verdict.answer.reason)
            finding.codes = verdict.answer.matched if accepts else list(verdict.shortfalls)
        was_right = evidence.decision.review.verdict == Review.Verdict.RIGHT
        finding.outcome = OUTCOMES[was_right, was_right == (accepts == evidence.positive)]
