"""Inferred messages: the model describes them, and code decides whether that is enough."""

from policy.assessment import Assessment, quotes
from policy.schema import Mode
from superagent.core.evals import review_sample
from superagent.core.evals.batch import Batch
from superagent.core.evals.commit_decision import committing
from superagent.core.evals.model_verdict import Judge, Outcome
from superagent.core.evals.models import Decision, Reason
from superagent.core.evals.snapshot import EvalView
from superagent.core.threads.models import Candidate, Thread
from superagent.core.tickets.lifecycle import accept
from superagent.work.lease import Lease


def assess(batch: Batch, view: EvalView, lease: Lease) -> None:
    policy = batch.version.policy
    mode = policy.mode_of(batch.thread.source_id)
    verdict = Judge(view.case, lease, attachments=view.attachments).assess(policy.enabled_rules)
    answer, missing = verdict.answer, verdict.shortfalls
    request = _quoted_message(batch, answer)
    with committing(batch, lease, view) as thread:
        if original := view.ticket(verdict.ticket):
            batch.move_to(Candidate.State.DECIDED)
            decision = batch.record(Decision.Kind.IGNORE, Reason.DUPLICATE, *missing, answer=answer, ticket=original)
        elif verdict.outcome is not Outcome.ACCEPT:
            decision = batch.ignore(*missing, answer=answer)
        elif mode is Mode.AUTO:
            decision = _accept(batch, request, thread, view, answer)
        else:
            decision = batch.ignore(Reason.OBSERVE_MODE, answer=answer, would_accept=True)
        review_sample.keep(decision, view.case, mode)


def _quoted_message(batch: Batch, answer: Assessment) -> Candidate:
    """Returns the message that a Mandate would stand on, so that it is revalidated for whoever asked."""
    quoted = (each for each in batch.candidates for words in answer.intent_evidence if quotes(words, each.trigger.text))
    return next(quoted, batch.request)


def _accept(batch: Batch, request: Candidate, thread: Thread, view: EvalView, answer: Assessment) -> Decision:
    title, scope, rules = answer.title, answer.scope, answer.matched
    terms = accept.Terms(request, batch.version, view.workplace, view.snapshot, title, scope, rules)
    ticket = accept.open_ticket(thread, batch.candidates, terms, leave=())
    return batch.record(Decision.Kind.ACCEPT, Reason.RULE_MATCHED, answer=answer, ticket=ticket)
