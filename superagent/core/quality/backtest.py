"""What the Policy would have done with a repository's history. A backtest stores no Trigger, so it starts no work."""

import hashlib
from datetime import timedelta
from functools import cache, partial

from policy.assessment import Shortfall
from policy.gate import Admission, gate
from prompts import assembly
from superagent.config import store
from superagent.config.text import shorten
from superagent.core.evals import review_sample
from superagent.core.evals.batch import Batch
from superagent.core.evals.model_verdict import Judge, Outcome
from superagent.core.evals.models import Decision, Evidence, Reason
from superagent.core.evals.snapshot import LONGEST_MESSAGE, LONGEST_OPENING, LONGEST_REQUESTS, MOST_MESSAGES
from superagent.core.ports.budget import Budget
from superagent.core.ports.events import Event, Message
from superagent.core.ports.forge import PastThread
from superagent.core.ports.snapshot import Case, Said, Snapshot
from superagent.core.quality.models import Finding, Trial
from superagent.core.threads.thread_store import store_thread
from superagent.work.lease import Lease

MODE = "backtest"


class Backtest:
    def __init__(self, trial: Trial, lease: Lease, budget: Budget) -> None:
        assert trial.source, "a backtest has a Source"
        self._trial, self._lease, self._budget = trial, lease, budget
        self._source, self._policy = trial.source, trial.policy_version.policy
        self._workplace = self._source.port.workplace(self._source.name, "")
        self._standing = cache(partial(self._source.standing_of, policy=self._policy))
        self._threads: dict[str, PastThread] = {}

    def findings(self) -> list[Finding]:
        """Returns an unsaved Finding for each Thread of the period, with no outcome yet."""
        start = self._trial.created_at
        history = self._source.port.forge(self._workplace).history(start - timedelta(days=self._trial.days))
        self._threads = {past.facts.key: past for past in history}
        facts = (past.facts for past in self._threads.values())
        return [Finding(trial=self._trial, key=it.key, thread=it.name, title=it.title, url=it.url) for it in facts]

    def complete(self, finding: Finding) -> None:
        """Fill the Finding in by judging its Thread's messages in order, up to the first that would start work."""
        past = self._threads[finding.key]
        for event in past.events:
            standing = self._standing(event.message.actor)
            verdict = gate(self._source.gate_facts(self._policy, standing, event.addressing, event.scope))
            if verdict.admission is Admission.EXPLICIT:
                finding.outcome, finding.codes = Finding.Outcome.EXPLICIT, [verdict.basis]
                finding.explanation, finding.decision = "", None
                return
            if verdict.admission is Admission.REFUSED:
                if not finding.outcome:
                    finding.outcome, finding.codes = Finding.Outcome.REFUSED, [verdict.basis]
            elif not self._policy.enabled_rules:
                finding.outcome, finding.codes = Finding.Outcome.IGNORE, [Shortfall.NO_RULE_MATCHED]
            else:
                finding.decision = decision = self._decide(past, event)
                finding.explanation = decision.explanation
                if decision.would_accept:
                    finding.outcome, finding.codes = Finding.Outcome.WOULD_ACCEPT, decision.rules
                    return
                finding.outcome, finding.codes = Finding.Outcome.IGNORE, decision.reasons[1:]

    def _decide(self, past: PastThread, event: Event) -> Decision:
        """Returns the Decision on one message. An earlier one is reused, so the model is never asked the same twice."""
        case = self._case(past, event)
        digest = self._digest(case)
        known = Evidence.objects.exclude(digest="").filter(digest=digest).select_related("decision").defer("case")
        if earlier := known.first():
            return earlier.decision
        verdict = Judge(case, self._lease, budget=self._budget).assess(self._policy.enabled_rules)
        accepts = verdict.outcome is Outcome.ACCEPT
        with self._lease.atomic():
            batch = Batch(store_thread(self._source, past.facts), [], self._trial.policy_version)
            reasons = [Reason.BACKTEST, *verdict.shortfalls]
            decision = batch.record(Decision.Kind.IGNORE, *reasons, answer=verdict.answer, would_accept=accepts)
            review_sample.keep(decision, case, MODE, digest)
        return decision

    def _case(self, past: PastThread, event: Event) -> Case:
        """Returns the case as it stood then, without other Threads and Tickets, which could reveal what followed."""
        earlier = past.before(event)
        conversation = [self._said(each, LONGEST_OPENING) for each in earlier[:1]]
        conversation += [self._said(each, LONGEST_MESSAGE) for each in earlier[1:][-MOST_MESSAGES:]]
        snapshot = Snapshot(
            thread=past.facts.name,
            title=past.facts.title,
            repository=self._workplace.repository,
            conversation=tuple(conversation),
            requests=(self._said(event.message, LONGEST_REQUESTS),),
        )
        return Case(snapshot=snapshot)

    def _said(self, message: Message, limit: int) -> Said:
        actor, listed = message.actor, self._standing(message.actor).is_listed
        return Said(author=actor.name, listed=listed, by_agent=actor.is_agent, text=shorten(message.text, limit))

    def _digest(self, case: Case) -> str:
        rules = [(rule.id, rule.name, rule.instruction) for rule in self._policy.enabled_rules]
        model = store.current().models.for_role("eval")
        asked = model and (model.provider, model.name, model.base_url)
        everything = self._source.name, case.model_dump_json(), assembly.assessment_instructions(rules), asked
        return hashlib.sha256(repr(everything).encode()).hexdigest()
