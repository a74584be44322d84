"""Storing the events that Sources bring, and what became of each Delivery. Each function commits what it stores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.db import transaction

from policy import versions
from policy.gate import Addressing
from superagent import plain_sql
from superagent.config.causes import Cause
from superagent.core.causes import DeliveryCause
from superagent.core.evals import route_explicit, stop_requests
from superagent.core.evals.batch import Batch
from superagent.core.evals.models import Evidence
from superagent.core.first_rating import FirstRating
from superagent.core.ports.events import Event
from superagent.core.ports.forge import PullState
from superagent.core.quality import thread_state
from superagent.core.threads.models import Candidate, Delivery, Source, Thread, Trigger
from superagent.core.threads.thread_store import refresh_thread, store_trigger
from superagent.core.tickets import locking
from superagent.core.tickets.inbox import asides, candidate_gate
from superagent.core.tickets.inbox.asides import Aside
from superagent.core.tickets.inbox.thread_interest import interest_in
from superagent.core.tickets.lifecycle import subscriptions
from superagent.core.tickets.models import PullRequest
from superagent.work.wake import wake


def receive(delivery: Delivery, source: Source, event: Event) -> Delivery:
    """Store an event that came by webhook, if it is wanted. Returns the saved Delivery, with its outcome."""
    delivery.thread_key, delivery.url = event.thread.key, event.message.url
    delivery.sender, delivery.scope = event.message.actor.name, event.scope
    if not is_wanted(source, event):
        reason = DeliveryCause.NO_MENTION_ADDED() if event.is_edit else DeliveryCause.NOT_ADDRESSED()
        return record(delivery, Delivery.Outcome.FILTERED, reason)
    arrival = _read(source, event, [event])
    with transaction.atomic():
        if _take(source, arrival):
            return record(delivery, Delivery.Outcome.STORED)
        return record(delivery, Delivery.Outcome.DUPLICATE, DeliveryCause.ALREADY_STORED())


def take(source: Source, event: Event) -> Trigger | None:
    """Store a Trigger once and fan it out. A repeat changes nothing, and returns None."""
    arrival = _read(source, event, [event])
    with transaction.atomic():
        return _take(source, arrival)


def take_together(source: Source, events: Sequence[Event]) -> None:
    """Store the parts of one request in one transaction, so that no Eval or worker sees only some of them."""
    arrivals = [_read(source, event, [part for part in events if part.group == event.group]) for event in events]
    with transaction.atomic():
        for arrival in sorted(arrivals, key=lambda arrival: not arrival.says_stop):
            _take(source, arrival)


@dataclass(frozen=True)
class _Arrival:
    """An event, with all that is read from its text. That is done first, as a transaction holds up other writers."""

    event: Event
    first: FirstRating
    says_stop: bool
    aside: Aside | None


def _read(source: Source, event: Event, whole_request: Sequence[Event]) -> _Arrival:
    first, aside = FirstRating.of(source, event), None
    if first.interest.thread_id and first.interest.has_listeners:
        aside = asides.of_request(whole_request, first.interest.thread_id, first.version.policy.of(source.name))
    return _Arrival(event, first, is_stop(event), aside)


def _take(source: Source, arrival: _Arrival) -> Trigger | None:
    event, first = arrival.event, arrival.first
    if first.is_final_refusal:
        return first.store_refused(source, event)
    thread, new = locking.lock_or_start_thread(source, event.thread)
    if not (trigger := store_trigger(source, thread.id, event)):
        return None
    if not new:
        refresh_thread(thread, event.thread)
    trigger.thread = thread
    candidate = Candidate.objects.create(trigger=trigger, thread=thread)
    listening = [] if new else subscriptions.lock_listeners(thread)
    if listening or arrival.says_stop:
        version = versions.current()
        candidate.follow_up = any(each.was_own_at(trigger) for each in listening)
        candidate_gate.rate(candidate, thread, version.policy)
        if arrival.says_stop and candidate.is_explicit:
            stop_requests.obey(Batch(thread, [candidate], version), thread)
            return trigger
        is_heard = not (thread.has_stopped(trigger) or candidate.is_in_doubt)
        if is_heard and subscriptions.fan_out(candidate, thread, listening, version.policy, arrival.aside):
            route_explicit.note_no_request(Batch(thread, [candidate], version))
    if candidate.state == Candidate.State.WAITING:
        candidate_gate.queue_eval(thread.id, explicit=first.is_explicit or candidate.is_explicit)
    return trigger


def is_stop(event: Event) -> bool:
    return event.is_addressed and not event.unconfirmed and stop_requests.is_bare_stop(event.remainder)


@transaction.atomic
def notice_change(delivery: Delivery, source: Source, thread_key: str) -> Delivery:
    """Have a Thread read afresh after a webhook about its state, as the webhook may be late or out of order."""
    if not schedule_reread(source, thread_key):
        return record(delivery, Delivery.Outcome.FILTERED, DeliveryCause.OF_NO_TICKET())
    return record(delivery, Delivery.Outcome.STORED, DeliveryCause.WILL_BE_READ_AGAIN())


@transaction.atomic
def schedule_reread(source: Source, thread_key: str) -> bool:
    """Have the Thread's state read afresh if that can matter to a Ticket or a review. Returns whether it will be."""
    if not (thread := Thread.objects.filter(source=source, key=thread_key).first()):
        return False
    if is_assessed := Evidence.objects.filter(decision__thread=thread).exists():
        thread_state.request_look(thread)
    if pulls := list(PullRequest.objects.filter(thread=thread).order_by("id")):
        for pull in pulls:
            wake("reread", pull.id)
        return True
    waiting = thread.candidates.filter(state=Candidate.State.WAITING)
    if matters := waiting.exists() or thread.subscriptions.filter(own=True, ticket__outcome="").exists():
        wake("recheck", thread.id)
    return matters or is_assessed


@transaction.atomic
def notice_commit(source: Source, *, head: str, base: str) -> bool:
    """Have pull requests read again after a check ended on `head`, or `base` moved. Returns whether there are any."""
    live = PullRequest.objects.filter(thread__source=source, state=PullState.OPEN, ticket__outcome="").order_by("id")
    concerned = live.filter(head_sha=head) if head else live.filter(base=base)
    for pull in concerned:
        wake("reread", pull.id)
    return bool(concerned)


@transaction.atomic
def defer(delivery: Delivery, source: Source, reason: str, payload: bytes) -> Delivery:
    """Keep a payload that the Source can translate only once it has connected."""
    wake("connect", source.name)
    return record(delivery, Delivery.Outcome.STORED, reason, keep=payload)


def record(delivery: Delivery, outcome: Delivery.Outcome, reason: str = "", *, keep: bytes | None = None) -> Delivery:
    """Save the Delivery with its outcome. `keep` is the whole payload, if that still has to be translated."""
    delivery.outcome, delivery.reason, delivery.payload = outcome, Cause(reason), keep
    if delivery.id:
        delivery.save()
    else:
        plain_sql.insert(delivery)
    return delivery


def is_wanted(source: Source, event: Event) -> bool:
    """Returns whether to store the event: it addresses the agent, or its Source or its Thread takes every message."""
    if event.is_edit:
        return _is_to_be_withheld(source, event)
    if event.is_addressed or source.port.receives_all(source.name, event.scope):
        return True
    interest = interest_in(source, event.thread.key)
    return interest.has_listeners or interest.is_being_judged


def is_never_heard(source: Source, event: Event) -> bool:
    """Returns whether this sender's words in this Thread are refused or withheld, even if they address the agent."""
    unaddressed, addressed = (replace(event, addressing=each) for each in (Addressing.NONE, Addressing.MENTION))
    first = FirstRating.of(source, addressed)
    if first.interest.has_listeners:
        return not first.is_explicit and _is_to_be_withheld(source, event)
    return first.is_final_refusal and not is_wanted(source, unaddressed)


def _is_to_be_withheld(source: Source, event: Event) -> bool:
    if not Thread.objects.filter(source=source, key=event.thread.key, taken_at__isnull=False).exists():
        return False
    policy = versions.current().policy
    is_listed = source.standing_of(event.message.actor, policy).is_listed
    return not is_listed and policy.of(source.name).withholds(private=event.thread.private)
