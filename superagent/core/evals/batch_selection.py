"""Forming the next batch. The gate goes first, so no model is ever asked about a message that it refused."""

from policy import versions
from policy.models import PolicyVersion
from superagent.core.evals.batch import Batch, ModelTask
from superagent.core.evals.ignore_without_model import decide_without_a_model
from superagent.core.threads.models import Candidate, Thread
from superagent.core.tickets import locking
from superagent.core.tickets.inbox import candidate_gate
from superagent.work.lease import Lease

LARGEST_BATCH = 20


def next_batch(lease: Lease) -> Batch | None:
    """Returns the next batch: stop checks first, then explicit, then inferred messages. Decides what needs no model."""
    with lease.atomic():
        thread, version = locking.lock_thread(int(lease.key)), versions.current()
        if stop_check := _next_stop_check(thread, version):
            return stop_check
        waiting = candidate_gate.in_order(thread.candidates.filter(state=Candidate.State.WAITING))
        admitted = [each for each in waiting if not decide_without_a_model(each, thread, version)]
        explicit = [each for each in admitted if each.is_explicit]
        inferred = [each for each in admitted if not each.is_explicit]
        if explicit:
            set_aside = frozenset(each.pk for each in inferred)
            # An operator's start is judged by itself, after what people wrote, as it is answered in another place.
            written = [each for each in explicit if not each.trigger.actor_is_operator]
            return Batch(thread, _first_batch(written or explicit), version, ModelTask.ROUTING, set_aside)
        return Batch(thread, _first_batch(inferred), version, ModelTask.ASSESSMENT) if inferred else None


def _first_batch(candidates: list[Candidate]) -> list[Candidate]:
    """Returns the candidates that fit in a batch, and the rest of their groups: a group is never split."""
    requests = {each.trigger.request_key for each in candidates[:LARGEST_BATCH]}
    return [each for each in candidates if each.trigger.request_key in requests]


def _next_stop_check(thread: Thread, version: PolicyVersion) -> Batch | None:
    unchecked = candidate_gate.in_order(thread.candidates.filter(state=Candidate.State.OWNED, may_stop=True))
    for candidate in unchecked:
        candidate_gate.rate(candidate, thread, version.policy)
        if candidate.is_explicit:
            parts = [each for each in unchecked if each.trigger.request_key == candidate.trigger.request_key]
            return Batch(thread, parts, version, ModelTask.STOP_CHECK)
        candidate.move_to(Candidate.State.OWNED)
    return None
