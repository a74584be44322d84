"""What the Policy would have done with a repository's history. A backtest stores no Trigger, so it starts no work."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import cache, partial

from policy.assessment import Shortfall
from policy.gate import Admission, Rating, gate
from policy.schema import Mode, Policy
from superagent.config import store
from superagent.config.redaction import redact
from superagent.config.text import shorten
from superagent.core.evals import review_sample
from superagent.core.evals.batch import Batch
from superagent.core.evals.model_verdict import Judge, Outcome
from superagent.core.evals.models import Decision, Evidence, Reason
from superagent.core.evals.snapshot import LONGEST_MESSAGE, LONGEST_OPENING, LONGEST_REQUESTS, MOST_MESSAGES
from superagent.core.ports.budget import Budget
from superagent.core.ports.diagnostics import diagnostics_of
from superagent.core.ports.events import Event, Message
from superagent.core.ports.forge import PastThread
from superagent.core.ports.snapshot import Case, Said, Snapshot
from superagent.core.quality import questions
from superagent.core.quality.models import Finding, Trial
from superagent.core.threads.models import Source
from superagent.core.threads.thread_store import lock_threads, store_thread
from superagent.work.lease import Lease

MODE = "backtest"


def settings_to_assume(source: Source, policy: Policy) -> list[str]:
    """Returns the keys of the settings under which no message would be assessed. A backtest does without them."""
    assert source.port.settings_schema, "a built-in Source has no history"
    keys = []
    if not source.port.full_scopes(store.current().table(source.port.settings_schema, "sources", source.name)):
        keys.append(diagnostics_of(source.kind).receiving_setting(source.name))
    if policy.mode_of(source.name) is Mode.OFF:
        keys.append(f"policy.sources.{source.name}.mode" if policy.of(source.name).mode else "policy.mode")
    return keys


class Backtest:
    def __init__(self, trial: Trial, lease: Lease, budget: Budget) -> None:
        assert trial.source, "a backtest has a Source"
        self._trial, self._lease, self._budget = trial, lease, budget
        self._source, self._policy = trial.source, trial.policy_version.policy
        self._workplace = self._source.port.workplace(self._source.name, "")
        self._standing = cache(partial(self._source.standing_of, policy=self._policy))
        self._receives_all = diagnostics_of(self._source.kind).receiving_setting(self._source.name) in trial.assumed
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
        self._name_earlier_assessments(past)
        for number, event in enumerate(past.events, 1):
            verdict = self._rate(event)
            if verdict.admission is Admission.EXPLICIT:
                finding.outcome, finding.codes = Finding.Outcome.EXPLICIT, [verdict.basis]
                finding.explanation, finding.decision = "", None
                self._stop_counting(past.events[number:])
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
                    self._stop_counting(past.events[number:])
                    return
                finding.outcome, finding.codes = Finding.Outcome.IGNORE, decision.reasons[1:]

    def _rate(self, event: Event) -> Rating:
        standing = self._standing(event.message.actor)
        facts = self._source.gate_facts(self._policy, standing, event.addressing, event.scope)
        return gate(replace(facts, mode=Mode.OBSERVE, receives_all=facts.receives_all or self._receives_all))

    def _name_earlier_assessments(self, past: PastThread) -> None:
        """Some stored assessments know their message only by its words. Give those the name that the others have."""
        stored = Evidence.objects.filter(decision__thread__source=self._source, decision__thread__key=past.facts.key)
        if not stored.filter(message__contains=":words:").exists():
            return
        with self._lease.atomic():
            for event in past.events:
                words = f"{event.message.actor.name}\n{redact(event.message.text)[:1000]}"
                name = f":words:{hashlib.sha256(words.encode()).hexdigest()[:16]}"
                stored.filter(message__endswith=name).update(message=self._message(event))

    def _stop_counting(self, later: Sequence[Event]) -> None:
        """An earlier backtest may have gone on to these messages, which would count the Thread's work twice."""
        assessed = Evidence.objects.filter(mode=MODE, message__in=[self._message(each) for each in later])
        if (counted := assessed.filter(counts=Evidence.Counts.EVERYWHERE)).exists():
            with self._lease.atomic():
                same_version = counted.filter(decision__policy_version=self._trial.policy_version)
                same_version.update(counts=Evidence.Counts.NOWHERE)
                counted.update(counts=Evidence.Counts.IN_ITS_VERSION)

    def _message(self, event: Event) -> str:
        return review_sample.message_id(self._source.name, event.key)

    def _decide(self, past: PastThread, event: Event) -> Decision:
        """Returns the Decision on one message. An earlier one is reused, so the model is never asked the same twice."""
        case = self._case(past, event)
        digest = questions.digest(self._source.name, case, self._policy)
        known = Evidence.objects.exclude(digest="").filter(digest=digest).select_related("decision").defer("case")
        if earlier := known.first():
            with self._lease.atomic():
                lock_threads([earlier.decision.thread_id])
                review_sample.count_only(earlier)
            return earlier.decision
        verdict = Judge(case, self._lease, budget=self._budget).assess(self._policy.enabled_rules)
        accepts = verdict.outcome is Outcome.ACCEPT
        with self._lease.atomic():
            batch = Batch(store_thread(self._source, past.facts), [], self._trial.policy_version)
            lock_threads([batch.thread.id])
            reasons = [Reason.BACKTEST, *verdict.shortfalls]
            decision = batch.record(Decision.Kind.IGNORE, *reasons, answer=verdict.answer, would_accept=accepts)
            review_sample.keep(decision, case, MODE, message=self._message(event), digest=digest)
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
